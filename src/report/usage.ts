import type { Cost, Usage } from '../core/report.ts';
import { formatUsd, oneLine, plural } from '../core/text.ts';

export { formatUsd };

const MAX_ROWS = 8;

/** The total, then the costliest passes. It has no final newline, since it goes to the log. */
export function renderUsage(usage: Usage): string {
  const passes = usage.passes.toSorted(
    (a, b) => (b.est_cost_usd ?? 0) - (a.est_cost_usd ?? 0) || inputTokens(b) - inputTokens(a),
  );
  const shown = passes.slice(0, MAX_ROWS).map((pass) => ({ name: oneLine(pass.pass), pass }));
  const width = Math.max(...shown.map(({ name }) => name.length));
  return [
    `claude usage: ${describe(usage)}`,
    ...shown.map(({ name, pass }) => `  ${name.padEnd(width)}  ${describe(pass)}`),
  ].join('\n');
}

export function describeCost({ spent_usd: spent, saved_usd: saved }: Cost): string {
  return `${formatUsd(spent)}, estimated${saved > 0 ? `; reuse saved ${formatUsd(saved)}` : ''}`;
}

type Totals = Omit<Usage, 'passes'>;

function describe(totals: Totals): string {
  const tokens = `${formatTokens(inputTokens(totals))} in / ${formatTokens(totals.output_tokens)} out`;
  return `${tokens} across ${plural(totals.calls, 'call')}, est. ${formatUsd(totals.est_cost_usd)}`;
}

function inputTokens(totals: Totals): number {
  return totals.input_tokens + totals.cache_read_input_tokens + totals.cache_creation_input_tokens;
}

function formatTokens(tokens: number): string {
  if (tokens < 1000) return String(tokens);
  return tokens < 999_950 ? `${(tokens / 1e3).toFixed(1)}k` : `${(tokens / 1e6).toFixed(1)}M`;
}
