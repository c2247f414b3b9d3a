import { UserError } from '../core/errors.ts';
import { sum } from '../core/group.ts';
import { BudgetError } from './errors.ts';
import type { Meter } from './meter.ts';
import { costOf, type Price, type Prices, type Tokens } from './prices.ts';

export const MAX_OUTPUT_TOKENS = 128_000;
/** A little under the prompt cache's five minutes. After that, a request pays for all its input again. */
export const CACHE_LIFE_MS = 4 * 60_000;
/** Below this a model cannot finish a turn, and the request would be wasted. */
const MIN_OUTPUT_TOKENS = 2048;

export interface Allowance {
  outputTokens: number;
  /** Call after the meter has recorded the request. */
  release(): void;
}

export function requirePrice(prices: Prices, model: string): Price {
  const price = prices.get(model);
  if (price) return price;
  throw new UserError(
    `--max-cost cannot be kept, because the price of ${model} is unknown. Add it under claude.prices in .planwerk/config.yaml.`,
  );
}

/** Keeps concurrent sessions under `--max-cost` together: each request first sets aside the most it can cost. */
export class Budget {
  readonly #held = new Set<{ usd: number; released: Promise<void> }>();

  /** A limit of 0 is none. */
  constructor(
    readonly limit: number,
    private readonly meter: Meter,
  ) {}

  /** Waits while other requests hold the money. With none left to wait for, it grants less output or throws. */
  async allow(model: string, input: Partial<Tokens>, wantedOutput: number): Promise<Allowance> {
    if (this.limit <= 0) return { outputTokens: wantedOutput, release: () => {} };
    const price = requirePrice(this.meter.prices, model);
    const inputCost = costOf(input, price);
    const outputPrice = costOf({ ...input, output: 1e6 }, price) - inputCost;
    for (;;) {
      const free = this.limit - (this.meter.spent ?? this.limit) - sum(this.#held, ({ usd }) => usd) - inputCost;
      const affordable = free < 0 ? 0 : Math.floor((free * 1e6) / (outputPrice || Number.MIN_VALUE));
      const outputTokens = Math.min(wantedOutput, affordable);
      if (outputTokens < wantedOutput && this.#held.size > 0) {
        await Promise.race([...this.#held].map(({ released }) => released));
        continue;
      }
      if (outputTokens < MIN_OUTPUT_TOKENS) throw this.exhausted();
      return { outputTokens, release: this.#hold(costOf({ ...input, output: outputTokens }, price)) };
    }
  }

  exhausted(): BudgetError {
    return new BudgetError(`stopped at --max-cost ${this.limit}; raise it and run again to go on from here`);
  }

  #hold(usd: number): () => void {
    let release = (): void => {};
    const hold = { usd, released: new Promise<void>((resolve) => (release = resolve)) };
    this.#held.add(hold);
    return () => {
      this.#held.delete(hold);
      release();
    };
  }
}
