import { expect, it } from 'vitest';
import { renderUsage } from '../../src/report/usage.ts';

const totals = {
  calls: 6,
  input_tokens: 400,
  output_tokens: 4200,
  cache_read_input_tokens: 10_000,
  cache_creation_input_tokens: 3000,
  est_cost_usd: 0.42,
};

it('counts cached input as input', () => {
  expect(renderUsage({ ...totals, passes: [] })).toBe('claude usage: 13.4k in / 4.2k out across 6 calls, est. $0.42');
});

it('never shows an unknown cost as zero', () => {
  expect(renderUsage({ ...totals, est_cost_usd: null, passes: [] })).toMatch(/est\. unknown$/);
});

it('lists the eight costliest passes', () => {
  const passes = Array.from({ length: 10 }, (_, n) => ({ ...totals, pass: `p${n}`, est_cost_usd: n }));
  expect(renderUsage({ ...totals, passes }).match(/p\d/g)).toEqual(['p9', 'p8', 'p7', 'p6', 'p5', 'p4', 'p3', 'p2']);
});
