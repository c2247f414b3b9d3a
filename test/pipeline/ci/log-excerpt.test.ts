import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Secrets } from '../../../src/core/secrets.ts';
import { excerptOf } from '../../../src/pipeline/ci/log-excerpt.ts';
import { jobLog } from '../../support/github/model/checks.ts';

const noise = (word, count) => Array.from({ length: count }, (_, index) => `${word} ${index}`);

async function* pieces(text, size) {
  for (let at = 0; at < text.length; at += size) yield text.slice(at, at + size);
}

const excerpt = (text, size = 4096) => excerptOf(pieces(text, size), 8000, new Secrets().redact);

const LOG = jobLog([
  '##[group]Run npm ci',
  'Error: a harmless warning',
  ...noise('installed', 500),
  '##[group]Run npm test',
  ...noise('ok', 3000),
  '\x1b[31mFAIL\x1b[0m sum.test.js',
  '  expected 5, got -1',
  ...noise('ok', 3000),
  '1 failed',
  '##[error]Process completed with exit code 1.',
  'Post job cleanup.',
  ...noise('cleaning', 500),
]);

test('keeps the command, a failure far from the end, and the end of the failing step alone', async () => {
  const text = await excerpt(LOG);

  for (const part of [
    'Run npm test',
    '\nFAIL sum.test.js\n  expected 5, got -1\n',
    '1 failed\n##[error]',
    'left out]',
  ]) {
    expect(text).toContain(part);
  }
  expect(text).not.toMatch(/harmless|cleaning|2026-/);
});

test('line ends and the size of the pieces make no difference', async () => {
  const clean = await excerpt(LOG);
  const property = fc.asyncProperty(fc.integer({ min: 20, max: 70_000 }), async (size) => {
    expect(await excerpt(LOG.replaceAll('\n', '\r\n'), size)).toBe(clean);
  });
  await fc.assert(property, { seed: 1, numRuns: 8 });
});

test.for([
  ['one endless line', 'x'.repeat(3_000_000)],
  ['errors only', jobLog(noise('##[error]Error: wrong', 20_000))],
  [
    'many failing steps',
    jobLog(noise('x'.repeat(400), 2000).flatMap((line) => ['##[group]Run a', `##[error]${line}`])),
  ],
])('stays within its budget: %s', async ([, log]) => {
  const { length } = await excerpt(log);
  expect(length).toBeGreaterThan(400);
  expect(length).toBeLessThan(8500);
});

test('hides a credential that colour codes or the end of a long line would split', async () => {
  const token = `ghp_${'aB3dE6'.repeat(6)}`;
  const text = await excerpt(jobLog([`${'. '.repeat(240)}${token}`, `${token.slice(0, 12)}\x1b[0m${token.slice(12)}`]));
  expect(text).not.toContain('aB3dE6');
});
