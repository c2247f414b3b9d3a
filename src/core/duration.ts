const MILLISECONDS: Record<string, number> = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: 1e3, m: 6e4, h: 3.6e6 };
const TERM = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h)/gy;

/** Go's duration syntax (`1h30m`, `1.5h`, `-5s`, `0`) in milliseconds; undefined if it is not that. */
export function parseDuration(text: string): number | undefined {
  const unsigned = text.replace(/^[+-]/, '');
  if (unsigned === '0') return 0;
  let total = 0;
  let consumed = 0;
  for (const [term, amount, unit = ''] of unsigned.matchAll(TERM)) {
    total += Number(amount) * (MILLISECONDS[unit] ?? 0);
    consumed += term.length;
  }
  if (consumed === 0 || consumed < unsigned.length) return undefined;
  return text.startsWith('-') ? -total : total;
}
