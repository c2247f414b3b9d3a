import { sum } from '../core/group.ts';
import type { Cost, Usage } from '../core/report.ts';
import { NOTHING_USED } from '../core/usage.ts';
import { costOf, type Prices, type Tokens } from './prices.ts';

type PassUsage = Usage['passes'][number];

/** Adds up what a run's sessions use, by pass. */
export class Meter {
  #saved = 0;
  readonly #passes = new Map<string, PassUsage>();
  /** By the model that was asked: those that answered. */
  readonly #answering = new Map<string, Set<string>>();

  constructor(
    readonly prices: Prices,
    private readonly onSpent: (usd: number | null) => void,
  ) {}

  sessionStarted(pass: string): void {
    this.#row(pass).calls++;
  }

  toolCalled(pass: string): void {
    this.#row(pass).tool_uses++;
  }

  /** An answer came from the cache. `usd` is what it once cost. */
  reused(usd = 0): void {
    this.#saved += usd;
  }

  /** One request's tokens. Gives their cost. */
  record(pass: string, model: string, tokens: Tokens): number {
    const row = this.#row(pass);
    const price = this.prices.get(model);
    row.num_turns++;
    row.input_tokens += tokens.input;
    row.output_tokens += tokens.output;
    row.cache_read_input_tokens += tokens.cacheRead;
    row.cache_creation_input_tokens += tokens.cacheWrite;
    row.est_cost_usd = price && row.est_cost_usd !== null ? row.est_cost_usd + costOf(tokens, price) : null;
    this.onSpent(this.spent);
    return price ? costOf(tokens, price) : 0;
  }

  /** Another model may answer than was asked: after a refusal, or by a pin of Claude Code's. */
  answered(asked: string, model: string): void {
    this.#answering.set(asked, (this.#answering.get(asked) ?? new Set<string>()).add(model));
  }

  /** The name to sign with. */
  whoAnswered(asked: string): string {
    return [...(this.#answering.get(asked) ?? [asked])].sort().join(' and ');
  }

  /** Null once a model without a price has been used. */
  get spent(): number | null {
    const rows = [...this.#passes.values()];
    return rows.some((row) => row.est_cost_usd === null) ? null : sum(rows, (row) => row.est_cost_usd ?? 0);
  }

  /** So far. */
  cost(): Cost {
    return { spent_usd: toMicrodollars(this.spent), saved_usd: toMicrodollars(this.#saved) ?? 0 };
  }

  /** Undefined until a request has been answered. */
  usage(): Usage | undefined {
    const passes = [...this.#passes.values()].filter((row) => row.num_turns > 0);
    if (passes.length === 0) return undefined;
    return {
      calls: sum(passes, (row) => row.calls),
      input_tokens: sum(passes, (row) => row.input_tokens),
      output_tokens: sum(passes, (row) => row.output_tokens),
      cache_read_input_tokens: sum(passes, (row) => row.cache_read_input_tokens),
      cache_creation_input_tokens: sum(passes, (row) => row.cache_creation_input_tokens),
      est_cost_usd: toMicrodollars(this.spent),
      passes: passes.map((row) => ({ ...row, est_cost_usd: toMicrodollars(row.est_cost_usd) })),
    };
  }

  #row(pass: string): PassUsage {
    const row = this.#passes.get(pass) ?? {
      pass,
      ...NOTHING_USED,
      num_turns: 0,
      tool_uses: 0,
    };
    this.#passes.set(pass, row);
    return row;
  }
}

function toMicrodollars(usd: number | null): number | null {
  return usd === null ? null : Number(usd.toFixed(6));
}
