/** US dollars per million tokens. */
export interface Price {
  input: number;
  output: number;
  cacheWrite: number;
  cacheRead: number;
  /** All of a request costs `times` as much when its prompt has more tokens than this. */
  longPrompt?: { above: number; times: number };
}

export type Prices = ReadonlyMap<string, Price>;

export interface Tokens {
  /** Neither read from the prompt cache nor written to it. */
  input: number;
  output: number;
  cacheWrite: number;
  cacheRead: number;
  /** The part of `cacheWrite` that is kept for an hour, at twice the input's price. */
  cacheWriteHour?: number;
}

const HAIKU = { input: 0.1, output: 0.5, cacheWrite: 0.125, cacheRead: 0.01 };

/** List prices of December 2026. `claude.prices` in the config file adds to them and replaces them. */
export const LIST_PRICES: Prices = new Map([
  ['claude-opus-5-6', { input: 4, output: 20, cacheWrite: 5, cacheRead: 0.2 }],
  ['claude-sonnet-5-6', { input: 2, output: 10, cacheWrite: 2.5, cacheRead: 0.1 }],
  ['claude-haiku-5-5', { ...HAIKU, longPrompt: { above: 100_000, times: 5 } }],
  ['claude-fable-5-2', { input: 8, output: 40, cacheWrite: 10, cacheRead: 0.2 }],
  ['claude-opus-5-5', { input: 4, output: 20, cacheWrite: 5, cacheRead: 0.2 }],
  ['claude-sonnet-5-5', { input: 2, output: 10, cacheWrite: 2.5, cacheRead: 0.2 }],
  ['claude-sonnet-5', { input: 2, output: 10, cacheWrite: 2.5, cacheRead: 0.2 }],
  ['claude-opus-5', { input: 5, output: 25, cacheWrite: 6.25, cacheRead: 0.5 }],
  ['claude-opus-4-8', { input: 5, output: 25, cacheWrite: 6.25, cacheRead: 0.5 }],
]);

export function costOf(tokens: Partial<Tokens>, price: Price): number {
  const { input = 0, output = 0, cacheWrite = 0, cacheRead = 0, cacheWriteHour = 0 } = tokens;
  const written = (cacheWrite - cacheWriteHour) * price.cacheWrite + cacheWriteHour * 2 * price.input;
  const plain = input * price.input + output * price.output + written + cacheRead * price.cacheRead;
  return (
    (plain * (price.longPrompt && promptTokens(tokens) > price.longPrompt.above ? price.longPrompt.times : 1)) / 1e6
  );
}

export function promptTokens({ input = 0, cacheWrite = 0, cacheRead = 0 }: Partial<Tokens>): number {
  return input + cacheWrite + cacheRead;
}

/** Without those that undercut the list, which would stretch a cost limit that someone else has set. */
export function notBelowList(prices: Prices): Prices {
  const kinds = ['input', 'output', 'cacheWrite', 'cacheRead'] as const;
  return new Map(
    [...prices].filter(([model, price]) => kinds.every((kind) => price[kind] >= (LIST_PRICES.get(model)?.[kind] ?? 0))),
  );
}

/** Code runs at three to four bytes a token. Three errs on the dear side. */
export function estimateTokens(bytes: number): number {
  return Math.ceil(bytes / 3);
}
