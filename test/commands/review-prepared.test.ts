import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { preparedReportSchema } from '../../src/commands/review-prepared/schema.ts';
import { pointerLines, SpecFile } from '../../src/commands/review-prepared/spec-file.ts';
import { DATA, hasData } from '../knowledge/support.ts';
import { answer, refusal, test } from '../support/world.ts';
import { cli, createShop, feature } from './planning.ts';

const BRANCH = 'planwerk-agent/improve-prepared-features';
const pathOf = (id) => `.planwerk/features/${id}.json`;
const spec = (id, status = 'prepared') => ({ [pathOf(id)]: feature(id, { status }) });
const FILES = { ...spec('SH-3'), ...spec('SH-4'), ...spec('SH-5', 'draft') };
const RUN = ['review-prepared', 'acme/shop', '--format', 'json'];
const edit = (pointer, value) => ({ pointer, json: JSON.stringify(value) });
const critique = (...findings) => answer({ findings, summary: 'Nearly ready.' });
const finding = (overrides = {}) => ({
  pointer: '/stories/0/criteria/0',
  category: 'ambiguity',
  problem: 'No rate is named.',
  suggestion: 'Name it.',
  title: 'Which tax, @all?',
  severity: 'WARNING',
  edits: [edit('/stories/0/criteria/0', 'The total includes VAT')],
  ...overrides,
});
const pullsOpened = (github) =>
  github.requests({ method: 'POST', path: /\/pulls$/ }).filter(({ status }) => status === 201);

test('reviews each prepared feature, checks the findings, and filters a cached result', async ({
  world,
  github,
  claude,
}) => {
  createShop(github, FILES);
  claude.handle(() =>
    critique(
      finding({ severity: 'INFO' }),
      finding({ severity: 'CRITICAL' }),
      finding({ pointer: '/stories/7' }),
      finding({ edits: [edit('/status', 'completed')] }),
    ),
  );
  const { report } = await cli(world, RUN);
  expect(preparedReportSchema.parse(report)).toEqual(report);
  expect(report.features.map(({ feature_id }) => feature_id)).toEqual(['SH-3', 'SH-4']);
  expect(claude.sessions[0].firstUserText).toContain('/stories/0/criteria/0 "The \\"total\\" includes tax"');
  expect(report.features[0].findings.map(({ id, edits, note }) => [id, edits.length, note])).toEqual([
    ['C-001', 1, undefined],
    ['W-001', 0, 'Unverified: the file has no such value.'],
    ['W-002', 0, 'Its edits were dropped: /status may not be edited.'],
    ['I-001', 0, 'Its edits were dropped: /stories/0/criteria/0 is changed by another edit.'],
  ]);

  github.clearLog();
  const { stdout } = await world.run(['review-prepared', 'acme/shop', '--min-severity', 'critical']);
  expect(stdout).toContain('Reviewed 2 prepared features: 8 findings, 6 hidden by --min-severity.');
  expect(stdout).not.toContain('@all');
  expect([claude.requests.length, github.requests({ kind: 'git-fetch' })]).toEqual([2, []]);
});

test('--create-pr opens one pull request, through a failure and reruns', async ({ world, github, claude }) => {
  const repo = createShop(github, FILES);
  claude.handle(() => critique(finding()));
  const create = (...more) => cli(world, [...RUN, '--create-pr', ...more]);
  github.inject({ method: 'POST', path: '/pulls' }, { status: 502 });
  expect((await create('--feature', 'sh-3')).code).toBe(1);
  expect((await create('--feature', 'sh-3')).stderr).toMatch(/Opened .*\/pull\/1/);
  expect(repo.read(pathOf('SH-3'), BRANCH)).toBe(
    FILES[pathOf('SH-3')].replace('The \\"total\\" includes tax', 'The total includes VAT'),
  );
  expect((await create('--file', 'SH-3')).stderr).toMatch(/^Already open/);

  repo.commit(BRANCH, { [pathOf('SH-3')]: 'mine' });
  expect((await create()).stderr).toMatch(/SH-3.json is not edited.*Updated /s);
  expect([repo.read(pathOf('SH-3'), BRANCH), repo.read(pathOf('SH-4'), BRANCH)]).toEqual([
    'mine',
    expect.stringContaining('VAT'),
  ]);
  expect(pullsOpened(github).map(({ body }) => body.head)).toEqual([BRANCH]);
  expect(claude.requests).toHaveLength(2);
});

test("--pr-base is the base, and somebody else's branch is left alone", async ({ world, github, claude }) => {
  const repo = createShop(github, spec('SH-3'));
  repo.commit('next', { 'a.txt': 'a' });
  const theirs = repo.commit('specs', { 'b.txt': 'b' });
  repo.openPull({ head: 'specs', title: 'Theirs' });
  claude.queue(critique(finding()));
  await cli(world, [...RUN, '--create-pr', '--pr-base', 'next', '--pr-branch', 'specs']);
  expect(pullsOpened(github).map(({ body }) => [body.head, body.base])).toEqual([['specs-2', 'next']]);
  expect(repo.sha('specs')).toBe(theirs);
});

test.for([
  [['--feature', 'SH-5'], 'Found: SH-3 (prepared), SH-4 (prepared), SH-5 (draft).'],
  [['--file', 'SH-9.json'], 'Found: SH-3.json, SH-4.json, SH-5.json.'],
  [['--create-pr', '--pr-base', 'gone'], 'has no branch gone'],
  [['--create-pr', '--pr-branch', 'main'], 'is no branch to propose changes from'],
  [['--create-pr', '--pr-branch', 'a b'], 'is not a name that git allows'],
])('%j fails before any session', async ([flags, message], { world, github }) => {
  createShop(github, FILES);
  expect(await cli(world, [...RUN, ...flags])).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
});

test('a failed session and a broken file are reported, and exit 1', async ({ world, github, claude }) => {
  createShop(github, { ...FILES, [pathOf('SH-6')]: '{' });
  claude.handle((request) => (request.firstUserText.includes('SH-3') ? refusal() : critique()));
  const { code, report } = await cli(world, RUN);
  expect([code, report.features.length, report.not_checked.map(({ status }) => status)]).toEqual([
    1,
    1,
    ['malformed', 'failed'],
  ]);
});

const VALUE = { title: 'a', 'a/b': null, tasks: [], stories: [{ criteria: ['x'] }], notes: {} };
const LAYOUTS = {
  spaces: (value) => `${JSON.stringify(value, null, 2)}\n`,
  'tabs, CRLF and a BOM': (value) => `\ufeff${JSON.stringify(value, null, '\t').replaceAll('\n', '\r\n')}`,
  'one line': (value) => JSON.stringify(value),
};

test.for(Object.entries(LAYOUTS))('edits a file with %s', ([, layout]) => {
  const file = new SpecFile(layout(VALUE));
  const edits = [
    edit('/a~1b', 1),
    edit('/tasks/-', { id: 1 }),
    edit('/tasks/-', 'é'),
    edit('/stories/-', { criteria: [] }),
  ];
  expect(file.apply([...edits, edit('/notes/new', 'n'), edit('/more', ['m'])])).toBeUndefined();
  expect(JSON.parse(file.edited().trimStart())).toEqual({
    ...VALUE,
    'a/b': 1,
    tasks: [{ id: 1 }, 'é'],
    stories: [...VALUE.stories, { criteria: [] }],
    notes: { new: 'n' },
    more: ['m'],
  });
});

test.for([
  [edit('/stories', 'text'), 'another type'],
  [edit('/stories/3/title', 'a'), 'does not exist'],
  [edit('/stories/0/criteria', []), 'changed by another edit'],
  [edit('', {}), 'may not be edited'],
  [edit('/title', '[REDACTED:secret]'), 'looks like a secret'],
  [{ pointer: '/title', json: 'bare' }, 'not JSON'],
])('refuses %j, and the edits that came with it', ([bad, message]) => {
  const file = new SpecFile(LAYOUTS.spaces(VALUE));
  expect(file.apply([edit('/stories/0/criteria/-', 'y'), bad])).toContain(message);
  expect(file.edited()).toBe(file.source);
});

test.skipIf(!hasData)('every pointer of a real specification can be edited, and changes one line', () => {
  const folder = join(DATA, 'feature-specs/features');
  const source = readFileSync(join(folder, readdirSync(folder)[0]), 'utf8');
  const lines = pointerLines(JSON.parse(source)).split('\n');
  const edits = lines.map((line) => line.split(/ (.*)/s)).map(([pointer, json]) => ({ pointer, json }));
  const whole = new SpecFile(source);
  expect([edits.length > 300, whole.apply(edits)]).toEqual([true, undefined]);
  expect(JSON.parse(whole.edited())).toEqual(JSON.parse(source));
  const one = new SpecFile(source);
  one.apply([edit('/requirements/0/rationale', 'New')]);
  expect(
    one
      .edited()
      .split('\n')
      .filter((line, index) => line !== source.split('\n')[index]),
  ).toEqual(['      "rationale": "New",']);
});
