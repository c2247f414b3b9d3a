import { expect } from 'vitest';
import { answer, test, toolCalls } from '../support/world.ts';
import { BROKEN_ORDERS, finding, found, openShop, pattern, reviewer, reviewJson } from './shop.ts';

const remark = (more = {}) =>
  finding({ remark: 'hazard', title: 'The star fetches every column', problem: 'Blobs are loaded.', ...more });

test('remarks never gate, are ranked, and do not grow on lines already reviewed', async ({ world, github, claude }) => {
  const { repo, pull } = openShop(github);
  const weighty = remark({
    remark: 'old-defect',
    severity: 'CRITICAL',
    title: 'Old',
    line: 3,
    code_snippet: 'export function findOrder(id: string) {',
  });
  const replies = { primary: found(remark({ severity: 'INFO' }), weighty) };
  claude.handle(reviewer(replies));
  const review = () => world.run([pull.ref, '--inline', '--fail-on', 'info']);

  expect(await review()).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/## Remarks \(2\)\n\n- \*\*Old.*MERGE/s),
  });
  expect(pull.threads).toEqual([]);
  expect(pull.comments[0].body).toContain('<summary>Remarks (2)');

  repo.commit('feature', { 'src/new.ts': 'export const limit = 10;\n' });
  const late = remark({ title: 'Late', line: 1, code_snippet: "import { db } from './db.ts';" });
  const fresh = remark({ title: 'Fresh', file: 'src/new.ts', line: 1, code_snippet: 'export const limit = 10;' });
  replies.primary = found(weighty, late, fresh);
  await review();
  expect(pull.comments[0].body.match(/(?<=^- \*\*)\w+/gm)).toEqual(['Old', 'Fresh']);
});

test("a pattern's severity is a floor, for a remark too", async ({ world, github, claude }) => {
  const files = { '.planwerk/review_patterns/a.md': pattern('No raw SQL', 'None.', '**Severity**: CRITICAL') };
  const { pull } = openShop(github, { files });
  claude.handle(reviewer({ primary: found(remark({ severity: 'INFO', pattern: 'No raw SQL' })) }));

  expect((await reviewJson(world, [pull.ref])).report).toMatchObject({
    recommendation: 'HOLD',
    counts: { critical: 1 },
  });
});

test('the first request has whole functions, their users, new definitions and the linked issue', async ({
  world,
  github,
  claude,
}) => {
  const body = (end) => `export function charge(order) {\n  openLedger();\n${'  step();\n'.repeat(30)}  ${end};\n}\n`;
  const repo = github.createRepo('acme/shop', {
    files: {
      'charge.ts': body('return order'),
      'round.ts': 'export function roundCents(value) {\n  return Math.floor(value);\n}\n',
      'checkout.ts': 'export const pay = (order) => charge(order).id;\n',
      'charge.test.ts': "test('charges', () => charge({}));\n",
      'charge.py': 'charge(1)\n',
    },
  });
  repo.commit('feature', { 'charge.ts': body('return roundCents(order)') });
  const issue = repo.openIssue({ title: 'Round', body: 'Halves go up.' });
  const pull = repo.openPull({ head: 'feature', title: 'Round', body: `Fixes #${issue.number}, fixes acme/secret#1` });
  const calls = [
    { name: 'definition', input: { name: 'roundCents' } },
    { name: 'history', input: { path: 'charge.ts', start: 1, end: 2 } },
    { name: 'grep', input: { pattern: 'floor', context: 1 } },
  ];
  claude.handle(({ turn }) => (turn === 1 ? toolCalls(calls) : found()));

  await reviewJson(world, [pull.ref]);

  const [{ firstUserText }, { toolResults }] = claude.requests;
  for (const text of [
    ' 2|  openLedger();',
    'checkout.ts (uses charge)',
    'charge.test.ts (uses charge)',
    '2|  return Math.floor',
    'Halves go up.',
  ]) {
    expect(firstUserText).toContain(text);
  }
  expect(firstUserText).not.toContain('charge.py');
  const rounding = '=== round.ts\n1|export function roundCents(value) {\n2|  return Math.floor(value);\n3|}';
  expect(toolResults.map(({ text }) => text)).toEqual([
    rounding,
    expect.stringMatching(/^=== \w{10}, lines 1 2\n\d{4}-/),
    rounding,
  ]);

  repo.commit('main', { 'checkout.ts': 'export const pay = (order) => charge(order).total;\n' });
  repo.commit('feature', { 'charge.ts': body('return roundCents(order)') }, { from: 'main' });
  claude.handle(() => found(finding({ file: '', code_snippet: '' })));
  expect((await reviewJson(world, [pull.ref])).report.findings).toHaveLength(1);
});

test('doubtful defects and leads share one check, and memory verifies nothing', async ({ world, github, claude }) => {
  const { pull } = openShop(github);
  const claims = ['verified', 'likely', 'uncertain', 'uncertain'].map((confidence, n) =>
    finding({ confidence, title: `Claim ${n}` }),
  );
  const verdict = (number, more) => ({
    number,
    reason: 'So.',
    evidence_file: 'src/routes.ts',
    evidence: 'findOrder(request.params.id)',
    verdict: 'confirmed',
    ...more,
  });
  const verdicts = [verdict(0, { from_memory: true }), verdict(1), verdict(2, { verdict: 'undecided' })];
  claude.handle(reviewer({ primary: found(...claims), 'claim-check': answer({ verdicts }) }));

  const { report } = await reviewJson(world, [pull.ref]);

  expect(report.findings.map(({ confidence, unverified }) => [confidence, unverified])).toEqual([
    ['verified', false],
    ['likely', false],
    ['verified', false],
    ['uncertain', true],
  ]);
  expect(claude.sessions.map(({ stage }) => stage)).toEqual(['primary', 'claim-check']);
  expect(claude.sessions[1].firstUserText).not.toMatch(/Claim 0|<patch>/);
});

test('one cause is one finding, across places and parts', async ({ world, github, claude }) => {
  const change = { 'src/orders.ts': BROKEN_ORDERS, 'src/a.ts': 'db.raw(one);\ndb.raw(two);\n' };
  const { pull } = openShop(github, { change });
  const other_places = [
    { file: 'src/a.ts', line: 2, code_snippet: 'db.raw(two);', suggested_fix: 'db.bind(two);' },
    { file: 'src/a.ts', line: 9, code_snippet: 'invented();' },
  ];
  const inA = finding({
    file: 'src/a.ts',
    line: 1,
    code_snippet: 'db.raw(one);',
    actionability: 'auto-fix',
    suggested_fix: 'db.bind(one);',
    other_places,
  });
  const primary = ({ firstUserText }) => found(firstUserText.includes('=== src/a.ts') ? inA : finding());
  claude.handle(reviewer({ primary, dedup: answer({ groups: [[0, 1]] }) }));

  const { stdout } = await world.run([pull.ref, '--partition-files', '1']);

  expect(stdout).toMatch(
    /WARNING \(1\).*Also at\*\*: `src\/a.ts:2`, `src\/orders.ts:4`.*-db.raw\(two\);\n\+db.bind\(two\);/s,
  );
  expect(claude.requests[0].firstUserText).toMatch(/<whole_change>\nsrc\/a.ts \(added\)\nsrc\/orders.ts/);
});

test('a lock file is summarised and checked, and a name hides nothing', async ({ world, github, claude }) => {
  const lock = (version, integrity) =>
    JSON.stringify(
      { packages: { 'node_modules/a': { version }, 'node_modules/b': { version: '1.0.0', integrity } } },
      null,
      1,
    );
  const change = {
    'package-lock.json': lock('2.0.0', 'sha512-new'),
    'vendor/x.js': 'one();\n',
    'x.min.js': 'two();\n',
    'x/yarn.lock': 'three\n',
  };
  const { pull } = openShop(github, { files: { 'package-lock.json': lock('1.0.0', 'sha512-old') }, change });
  claude.handle(reviewer());

  const { report } = await reviewJson(world, [pull.ref]);

  expect(report).toMatchObject({
    recommendation: 'HOLD',
    findings: [{ code_snippet: expect.stringContaining('sha512-new'), problem: expect.stringContaining('b 1.0.0') }],
    excluded_files: [{ path: 'package-lock.json', summary: '1 package: a 1.0.0 to 2.0.0' }],
  });
  expect(claude.requests[0].firstUserText).toMatch(/a 1.0.0 to 2.0.0.*one\(\).*two\(\).*three/s);
  expect(claude.requests[0].firstUserText).not.toContain('sha512');
});
