import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { gapReportSchema } from '../../src/commands/gap-analysis/schema.ts';
import { DATA, hasData } from '../knowledge/support.ts';
import { refusal, test, toolCalls } from '../support/world.ts';
import { COMPLETED, cli, createShop, feature, featureOf, gap, gaps, SUM } from './planning.ts';

const RUN = ['gap-analysis', 'acme/shop', '--format', 'json'];
const ids = ({ report }) => report.features.map(({ feature_id }) => feature_id);

test('checks each feature in its own session, without the wiki', async ({ world, github, claude }) => {
  createShop(github);
  claude.handle((request) => (featureOf(request) === 'SH-1' ? gaps(gap()) : gaps()));
  const { code, stdout } = await world.run(['gap-analysis', 'acme/shop'], { env: { PLANWERK_WIKI: '1' } });

  expect(code).toBe(0);
  expect(claude.sessions.map(featureOf).sort()).toEqual(['SH-1', 'SH-2']);
  expect(github.requests({ path: '.wiki' })).toEqual([]);
  expect(stdout).toContain('Checked 2 of 2 completed features, and found 1 gap.');
  expect(stdout.match(/^#+ .*/gm)).toEqual([
    '# Gap Analysis: acme/shop',
    '## SH-1: Order totals',
    '### C-001: Totals leave out tax',
    '## SH-2: Order totals',
  ]);
});

test('marks a gap whose evidence fails, and opens no issue for it', async ({ world, github, claude }) => {
  const repo = createShop(github);
  const citing = (file, quote = SUM) => gap({ title: file, citations: [{ file, line: 1, quote }] });
  claude.queue(
    gaps(
      gap({ title: 'Invented', source: 'Totals are rounded' }),
      gap({ title: 'Bare', citations: [] }),
      gap({ title: 'There', missing_paths: ['src/routes.ts'] }),
      citing('src/routes.ts'),
      citing('orders.ts'),
      citing(`${COMPLETED}/SH-2.json`, '"title": "Totals"'),
      citing('src/orders.ts'),
      gap({ title: 'No module', citations: [], missing_paths: ['src/tax.ts'] }),
    ),
  );
  const { report } = await cli(world, [...RUN, '--feature', 'SH-1', '--create-issues', '--yes']);

  expect(gapReportSchema.parse(report)).toEqual(report);
  const found = report.features[0].gaps;
  expect(found.map(({ confidence, verification_note }) => [confidence, verification_note])).toEqual([
    ['verified', undefined],
    ['verified', undefined],
    ['uncertain', 'The feature file does not say this.'],
    ['uncertain', 'It quotes no code and names no missing file.'],
    ['uncertain', '`src/routes.ts` is called missing, but exists.'],
    ['uncertain', 'The quoted code is not in `src/routes.ts`.'],
    ['uncertain', '`orders.ts` does not exist; the nearest is `src/orders.ts`.'],
    ['uncertain', `\`${COMPLETED}/SH-2.json\` is not code.`],
  ]);
  expect(found[0].citations[0].line).toBe(8);
  expect([...repo.issues.values()].map(({ title }) => title)).toEqual(['SH-1: src/orders.ts', 'SH-1: No module']);

  const again = await cli(world, [...RUN, '--feature', 'SH-1']);
  expect(again.report.overview).toContain('found 8 gaps (6 unverified, 2 already tracked)');
  expect(again.report.features[0].gaps).toHaveLength(6);
});

test('gaps with one title share one issue', async ({ world, github, claude }) => {
  const repo = createShop(github);
  claude.queue(gaps(gap(), gap({ title: 'totals leave out tax.', description: 'Nor do refunds.' })));
  await cli(world, [...RUN, '--feature', 'SH-1', '--create-issues', '--yes']);

  expect([...repo.issues.values()]).toMatchObject([{ body: expect.stringMatching(/bare sum.*Nor do refunds/s) }]);
});

test('reports a failed session, and repeats only that one next time', async ({ world, github, claude }) => {
  createShop(github);
  claude.handle((request) => (featureOf(request) === 'SH-2' ? refusal() : gaps(gap())));
  const first = await cli(world, RUN);
  expect([first.code, ids(first)]).toEqual([1, ['SH-1']]);
  expect(first.report.not_checked).toMatchObject([{ feature_file: `${COMPLETED}/SH-2.json`, status: 'failed' }]);

  const before = claude.sessions.length;
  claude.handle(() => gaps());
  const second = await cli(world, RUN);
  expect([second.code, ids(second), second.report.cached]).toEqual([0, ['SH-1', 'SH-2'], false]);
  expect(claude.sessions.slice(before).map(featureOf)).toEqual(['SH-2']);
});

test('after a commit, asks again only about features whose code changed', async ({ world, github, claude }) => {
  const repo = createShop(github);
  const reads = { 'SH-1': 'src/orders.ts', 'SH-2': 'src/routes.ts' };
  claude.handle((request) =>
    request.turn === 1 ? toolCalls([{ name: 'read', input: { path: reads[featureOf(request)] } }]) : gaps(),
  );
  await cli(world, RUN);
  repo.commit('main', { 'src/routes.ts': 'export {};\n' });
  await cli(world, RUN);
  expect(claude.sessions.slice(2).map(featureOf)).toEqual(['SH-2']);
});

test('selects by id, name or path', async ({ world, github, claude }) => {
  createShop(github, { [`${COMPLETED}/broken.json`]: '{' });
  claude.handle(() => gaps());
  for (const flags of [
    ['--feature', 'sh-1'],
    ['--file', 'SH-1-totals'],
    ['--file', `./${COMPLETED}/SH-1-totals.json`],
    ['--file', `/home/me/shop/${COMPLETED}/SH-1-totals.json`],
    ['--file', 'SH-1-totals.json', '--feature', 'SH-1'],
  ]) {
    const result = await cli(world, [...RUN, ...flags]);
    expect([result.code, ids(result)]).toEqual([0, ['SH-1']]);
  }
  expect(claude.sessions).toHaveLength(1);
});

test('says why nothing can be checked, before it calls a model', async ({ world, github, claude }) => {
  createShop(github, {
    '.planwerk/features/SH-3.json': feature('SH-3'),
    [`${COMPLETED}/comma.json`]: '{"feature_id": "SH-4",}',
    [`${COMPLETED}/list.json`]: '[]',
    [`${COMPLETED}/hollow.json`]: '{"feature_id": "SH-5"}',
  });
  github.createRepo('acme/bare', { files: { 'a.txt': 'a\n' } });
  for (const [flags, message] of [
    [['--feature', 'SH-1', '--file', 'SH-2.json'], `disagree: ${COMPLETED}/SH-2.json is SH-2`],
    [['--feature', 'SH-9'], `--feature SH-9 matches no file in ${COMPLETED}. Choose from SH-1, SH-2`],
    [['--feature', 'SH-4'], 'comma.json is not JSON'],
    [['--feature', 'SH-3'], '.planwerk/features/SH-3.json is not completed yet'],
    [['--feature', 'SH-5'], 'hollow.json has no description, stories'],
    [['--file', 'totals.json'], 'Choose from SH-1-totals.json'],
    [['--file', 'comma.json'], `error: ${COMPLETED}/comma.json is not JSON`],
    [['--file', 'list.json'], 'list.json has no "feature_id"'],
  ]) {
    expect(await cli(world, [...RUN, ...flags])).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  }
  expect((await cli(world, ['gap-analysis', 'acme/bare'])).stderr).toContain('There is no feature file');
  expect(claude.requests).toEqual([]);
});

test('a malformed file is named, and the others are checked', async ({ world, github, claude }) => {
  const fromWindows = `\ufeff${feature('SH-2').replaceAll('\n', '\r\n')}`;
  createShop(github, { [`${COMPLETED}/SH-2.json`]: fromWindows, [`${COMPLETED}/cut.json`]: '{"feature_id"' });
  claude.handle(() => gaps());
  const { code, stdout } = await cli(world, ['gap-analysis', 'acme/shop']);

  expect(code).toBe(1);
  expect(stdout).toContain('Checked 2 of 3 completed features');
  expect(stdout).toContain(`## Not Checked (1)\n\n- ${COMPLETED}/cut.json is not JSON`);
});

test.skipIf(!hasData)('reads real feature files, and finds their words', async ({ world, github, claude }) => {
  const folder = join(DATA, 'feature-specs/completed');
  const files = readdirSync(folder).map((name) => [`${COMPLETED}/${name}`, readFileSync(join(folder, name), 'utf8')]);
  github.createRepo('acme/shop', { files: Object.fromEntries(files) });
  const specs = files.map(([, text]) => JSON.parse(text));
  claude.handle((request) => {
    const { stories, test_specifications: tests } = specs.find((spec) => spec.feature_id === featureOf(request));
    const sources = [...stories.flatMap(({ criteria }) => criteria), ...tests.map((entry) => entry.test_function)];
    return gaps(...sources.map((source) => gap({ source, citations: [], missing_paths: [tests[0].test_file] })));
  });
  const result = await cli(world, RUN);

  expect(ids(result)).toEqual(['PD-0001', 'PD-0002']);
  expect(new Set(result.report.features.flatMap((entry) => entry.gaps.map(({ unverified }) => unverified)))).toEqual(
    new Set([false]),
  );
  expect(claude.sessions[0].firstUserText).not.toContain('execution_history');
});
