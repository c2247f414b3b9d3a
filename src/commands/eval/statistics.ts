import { sum } from '../../core/group.ts';

export interface Tally {
  expected: number;
  reported: number;
  matched: number;
}

/** A value with its 95% interval; null when there is nothing to divide by. */
export type Estimate = { value: number; low: number; high: number } | null;

const Z = 1.96;
const RESAMPLES = 2000;

export function totalOf(tallies: Tally[]): Tally {
  return {
    expected: sum(tallies, (t) => t.expected),
    reported: sum(tallies, (t) => t.reported),
    matched: sum(tallies, (t) => t.matched),
  };
}

export function scoresOf(tallies: Tally[]): Record<'precision' | 'recall' | 'f1', Estimate> {
  const { expected, reported, matched } = totalOf(tallies);
  return { precision: wilson(matched, reported), recall: wilson(matched, expected), f1: resampled(tallies, f1Of) };
}

/** Both configurations are resampled on the same cases, which cancels how hard each case is. */
export function f1Difference(pairs: [Tally, Tally][]): Estimate {
  return resampled(pairs, (some) => f1Of(some.map(([, b]) => b)) - f1Of(some.map(([a]) => a)));
}

function f1Of(tallies: Tally[]): number {
  const { expected, reported, matched } = totalOf(tallies);
  return (2 * matched) / (expected + reported);
}

/** Unlike a resampled interval, it does not shrink to nothing at 0% or 100%. */
function wilson(hits: number, count: number): Estimate {
  if (count === 0) return null;
  const centre = (hits + Z ** 2 / 2) / (count + Z ** 2);
  const margin = (Z * Math.sqrt((hits * (count - hits)) / count + Z ** 2 / 4)) / (count + Z ** 2);
  return { value: hits / count, low: Math.max(0, centre - margin), high: Math.min(1, centre + margin) };
}

/** A percentile bootstrap over cases, seeded so that the same results print the same interval. */
function resampled<T>(cases: T[], statistic: (cases: T[]) => number): Estimate {
  const value = statistic(cases);
  if (Number.isNaN(value)) return null;
  let state = 1;
  const anyCase = (): T => {
    state = (state * 48_271) % 2_147_483_647;
    return cases[state % cases.length] as T;
  };
  const values = Array.from({ length: RESAMPLES }, () => statistic(cases.map(anyCase)))
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
  const at = (share: number): number => values[Math.floor(share * (values.length - 1))] ?? value;
  return { value, low: at(0.025), high: at(0.975) };
}
