/** US dollars per million tokens. */
export interface Price {
  input: number;
  output: number;
  cacheWrite: number;
  cacheRead: number;
}

export type Prices = ReadonlyMap<string, Price>;

export interface Tokens {
  /** Neither read from the prompt cache nor written to it. */
  input: number;
  output: number;
  cacheWrite: number;
  cacheRead: number;
}

/** List prices of December 2026. `claude.prices` in the config file adds to them and replaces them. */
export const LIST_PRICES: Prices = new Map([
  ['claude-opus-5-6', { input: 4, output: 20, cacheWrite: 5, cacheRead: 0.2 }],
  ['claude-sonnet-5-6', { input: 2, output: 10, cacheWrite: 2.5, cacheRead: 0.1 }],
  ['claude-haiku-5-5', { input: 0.1, output: 0.5, cacheWrite: 0.125, cacheRead: 0.01 }],
  ['claude-fable-5-2', { input: 8, output: 40, cacheWrite: 10, cacheRead: 0.2 }],
]);

export function costOf(tokens: Partial<Tokens>, price: Price): number {
  const { input = 0, output = 0, cacheWrite = 0, cacheRead = 0 } = tokens;
  return (
    (input * price.input + output * price.output + cacheWrite * price.cacheWrite + cacheRead * price.cacheRead) / 1e6
  );
}

/** Code runs at three to four bytes a token. Three errs on the dear side. */
export function estimateTokens(bytes: number): number {
  return Math.ceil(bytes / 3);
}
