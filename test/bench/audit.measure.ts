import { expect } from 'vitest';
import { finding, found, passOf, pattern, reviewer, rule } from '../e2e/shop.ts';
import { test } from '../support/world.ts';
import { median, millisecondsOf, record, succeed, timesBareNode } from './measure.ts';

const RAW = { '.planwerk/review_patterns/raw.md': pattern('No raw SQL', rule('db\\.raw\\(', 'db.raw(x)')) };
const AUDIT = ['audit', 'acme/shop'];

/** Forty lines each, in folders of twenty. One in a hundred breaks the rule. */
function sources(count) {
  const line = (n, at) => `export const value${n}_${at} = compute(${n}, '${at}');\n`;
  const text = (n) => Array.from({ length: 40 }, (_, at) => line(n, at)).join('') + (n % 100 ? '' : 'db.raw(sql);\n');
  return Object.fromEntries(Array.from({ length: count }, (_, n) => [`src/m${Math.floor(n / 20)}/f${n}.ts`, text(n)]));
}

const findsOne = found(finding({ file: 'src/m0/f0.ts', line: 41, code_snippet: 'db.raw(sql);' }));
const primary = ({ firstUserText }) => (firstUserText.includes('=== src/m0/f0.ts') ? findsOne : found());
const bytesOf = (requests) => requests.reduce((total, { bytes }) => total + bytes, 0);

test('a cache hit', async ({ world, github, claude }) => {
  github.createRepo('acme/shop', { files: sources(100), wiki: { 'Home.md': '# Home\n' } });
  claude.handle(reviewer({ primary }));
  const run = () => succeed(world, [...AUDIT, '--wiki']);
  await run();
  const asked = claude.requests.length;
  record('audit cache hit, with a wiki and the issue listing', await timesBareNode(world, run), {
    atMost: 6,
    unit: '×',
  });
  expect(claude.requests).toHaveLength(asked);
});

test('a second audit after one file changed', async ({ world, github, claude }) => {
  const repo = github.createRepo('acme/shop', { files: sources(2000) });
  claude.handle(reviewer({ primary }));
  await succeed(world, AUDIT);
  const first = bytesOf(claude.requests);
  repo.commit('main', { 'src/m50/f1001.ts': `${repo.read('src/m50/f1001.ts')}\nchanged();\n` });
  await succeed(world, AUDIT);
  const second = bytesOf(claude.requests) - first;
  expect(second).toBeGreaterThan(0);
  record('re-audit of 2,000 files, request bytes', (100 * second) / first, { atMost: 10, unit: '%' });
});

test('rules at ten times the files', async ({ world, github }) => {
  const timeOf = async (count) => {
    github.createRepo(`acme/n${count}`, { files: { ...sources(count), ...RAW } });
    const run = () => succeed(world, ['audit', `acme/n${count}`, '--engine', 'rules', '--no-cache']);
    expect((await run()).stdout).toContain(`warning=${count / 100} `);
    return median([await millisecondsOf(run), await millisecondsOf(run), await millisecondsOf(run)]);
  };
  const small = await timeOf(1000);
  record('audit --engine rules, 10,000 files against 1,000', (await timeOf(10_000)) / small, { atMost: 12, unit: '×' });
});

test('capture on a wiki of 1,000 pages', async ({ world, github, claude }) => {
  const sentence = (n) =>
    `Orders of kind ${n} are looked up through the builder, and no request value is joined into SQL. `;
  const pages = Array.from({ length: 500 }, (_, n) => [
    [`review_patterns/p${n}.md`, pattern(`Rule ${n}`, sentence(n).repeat(12), `**Detection-Hint**: ${sentence(n)}`)],
    [`memory/m${n}.md`, `# Decision ${n}\n\n**Summary**: ${sentence(n)}\n\n${sentence(n).repeat(12)}\n`],
  ]);
  github.createRepo('acme/shop', { files: sources(20), wiki: Object.fromEntries(pages.flat()) });
  const findings = Array.from({ length: 100 }, (_, n) => {
    const code_snippet = `export const value${n % 20}_${n % 37} = `;
    return finding({ file: `src/m0/f${n % 20}.ts`, code_snippet, title: `Fault ${n}`, problem: sentence(n).repeat(6) });
  });
  claude.handle(reviewer({ primary: found(...findings) }));
  await succeed(world, [...AUDIT, '--wiki']);
  const captures = claude.requests.filter((request) => passOf(request) === 'capture');
  expect(captures).toHaveLength(1);
  record('capture request, 1,000 pages and 100 findings', bytesOf(captures) / 1000, { atMost: 100, unit: ' KB' });
});
