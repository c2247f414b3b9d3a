import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { syncSchema } from '../../src/commands/sync/schema.ts';
import { answer, hasTerminal, test, toolCalls } from '../support/world.ts';

const pattern = (name) => `# Review Pattern: ${name}\n\n**Severity**: WARNING\n\n## What to check\n\n${name}.\n`;
const PATTERNS = { 'review_patterns/one.md': pattern('One'), 'review_patterns/two.md': pattern('Two') };
const shop = (github, wiki, files) => github.createRepo('acme/shop', { files: { 'db.ts': 'query\n', ...files }, wiki });

test('brain proposals lists, shows, pushes and drops', async ({ world, github }) => {
  const { wiki } = shop(github, { 'Home.md': '# Home\n' });
  const kept = (id, command, repo = 'acme/shop') => ({
    [`planwerk-agent/proposals/${id}.json`]: JSON.stringify({
      ...{ version: 1, id, kept_at: '2026-01-02T03:04:05.000Z', command, source: `${repo}#1` },
      wiki: { kind: 'github', server: github.url, repo },
      ...{ path: `memory/${id}.md`, kind: 'new', title: 'Title', body: '# Body\n', rationale: 'Why' },
    }),
  });
  const later = { 'planwerk-agent/proposals/later.json': '{"version":2}' };
  const all = [kept('aa0000000001', 'audit'), kept('ab0000000002', 'review'), kept('cc0000000003', 'ship', 'a/b')];
  world.write(Object.assign(later, ...all), world.dataDir);
  const env = { PLANWERK_DATA_DIR: join(world.dataDir, 'planwerk-agent') };
  const run = (...args) => world.run(['brain', 'proposals', ...args], { env });

  const listed = await run('list', '--repo', 'ACME/shop');
  expect(listed.stdout.split('\n').map((line) => line.slice(0, 2))).toEqual(['ID', 'aa', 'ab', '']);
  expect(listed.stderr).toContain('later.json is left out, because a newer planwerk-agent wrote it');
  expect((await run('show', 'ab')).stdout).toContain('# Body');
  expect((await run('drop', 'a')).stderr).toContain('"a" fits aa0000000001, ab0000000002');
  expect(await run('push', 'ab', '--yes')).toMatchObject({ code: 1, stderr: expect.stringContaining('terminal') });
  expect(await run('push', 'aa')).toMatchObject({ code: 1, stderr: expect.stringContaining('Pass --yes') });

  expect(await run('push', '--all', '--yes')).toMatchObject({ code: 1, stderr: expect.stringContaining('a/b.wiki') });
  expect(wiki.files('master')).toEqual(['Home.md', 'memory/aa0000000001.md']);
  await run('drop', 'cc');
  expect(JSON.parse((await run('list', '--json')).stdout).proposals).toMatchObject([{ id: 'ab0000000002' }]);
});

describe('sync', () => {
  const flag = (name, superseded, confidence = 'verified') => ({
    path: `memory/${name}.md`,
    classification: superseded ? 'redundant' : 'stale',
    superseded_by: superseded ? `memory/${superseded}.md` : '',
    ...{ reason: 'Because.', missing_files: [], confidence },
  });
  const memory = (...names) => Object.fromEntries(names.map((name) => [`memory/${name}.md`, `# About ${name}\n`]));

  test('reports, then prunes what it reported without asking the model again', async ({ world, github, claude }) => {
    const { wiki } = shop(github, { 'Home.md': '# Home\n', ...PATTERNS, ...memory(...'abcdefg') });
    const entries = [flag('a', 'b'), flag('b', 'a'), flag('c'), flag('d'), flag('e', 'f'), flag('g', '', 'uncertain')];
    claude.queue(
      toolCalls([
        { name: 'grep', input: { pattern: 'query' } },
        { name: 'read_page', input: { path: 'review_patterns/two.md' } },
      ]),
      answer({ entries: [...entries, { ...flag('x'), path: 'Home.md' }] }),
    );

    const report = await world.run(['sync', 'acme/shop']);

    expect(report.stdout).toContain('## Stale (3)');
    expect(report.stdout).toContain('Home.md was flagged, but the wiki has no such');
    expect(claude.requests[1].toolResults.map(({ isError }) => Boolean(isError))).toEqual([false, false]);
    expect(github.requests({ kind: 'git-push' })).toEqual([]);

    const edit = () => wiki.commit({ 'memory/d.md': 'Still true\n', 'memory/f.md': null });
    github.inject({ kind: 'git-push' }, { run: edit });
    const pruned = await world.run(['sync', 'acme/shop', '--apply', '--yes', '--format', 'json']);

    expect(syncSchema.parse(JSON.parse(pruned.stdout)).entries).toHaveLength(5);
    expect(pruned.stderr).toContain('Skipped memory/e.md — memory/f.md, which replaces it, changed');
    expect(wiki.git('log', '-1', '--format=%s', '--name-status')).toBe(
      'Prune 2 entries\n\nD\tmemory/a.md\nD\tmemory/c.md',
    );
  });

  test('a wiki of 1,000 pages is checked once each, in bounded requests', async ({ world, github, claude }) => {
    const text = (index) => `# Decision ${index}\n\n**Summary**: Rule ${index} holds.\n\n${'Reasons. '.repeat(220)}\n`;
    shop(github, Object.fromEntries(Array.from({ length: 1000 }, (_, index) => [`memory/${index}.md`, text(index)])));
    claude.handle(() => answer({ entries: [] }));

    const { stdout } = await world.run(['sync', 'acme/shop']);

    expect(stdout).toContain('Checked 1000 pages');
    const given = claude.requests.flatMap(({ firstUserText }) => firstUserText.match(/<wiki_page path=.*/g));
    expect([given.length, new Set(given).size]).toEqual([1000, 1000]);
    expect(Math.max(...claude.requests.map(({ bytes }) => bytes))).toBeLessThan(100_000);
  });

  test.for([
    [['--prune'], 1, 'Pass --yes'],
    [['--prune', '--dry-run'], 1, 'Drop one'],
    [[], 0, 'first page is saved'],
  ])('%j with no wiki calls no model', async ([flags, code, message], { world, github }) => {
    shop(github);
    const result = await world.run(['sync', 'acme/shop', ...flags]);
    expect(result).toMatchObject({ code, stderr: expect.stringContaining(message) });
  });
});

describe('extract', () => {
  const BRANCH = 'planwerk-agent/extract-review-patterns';
  const ONE = '.planwerk/review_patterns/one.md';

  test('opens one pull request, adds to it, and keeps edits made there', async ({ world, github }) => {
    const repo = shop(github, {
      ...PATTERNS,
      'review_patterns/one.md': `\ufeff${pattern('One').replaceAll('\n', '\r\n')}`,
    });
    const run = (...args) => world.run(['extract', 'acme/shop', ...args]);
    github.inject({ method: 'POST', path: '/pulls' }, { status: 403 });
    expect((await run('--pattern', 'one')).stderr).toContain('pull-requests: write');

    github.inject({ method: 'POST', path: '/pulls' }, { status: 502, after: true });
    expect((await run('--pattern', 'one')).stdout).toBe(`Opened ${github.url}/acme/shop/pull/1\n`);
    expect(repo.read(ONE, BRANCH)).toBe(pattern('One'));
    expect((await run('--pattern', 'One.md')).stdout).toContain('Already open');

    repo.commit(BRANCH, { [ONE]: pattern('Reviewed') });
    expect(await run('--all')).toMatchObject({ code: 1, stderr: expect.stringContaining(`Skipped ${ONE}`) });
    expect(repo.read(ONE, BRANCH)).toBe(pattern('Reviewed'));
    expect(repo.files(BRANCH)).toContain('.planwerk/review_patterns/two.md');
    expect(repo.pulls).toMatchObject([{ head: BRANCH, base: 'main', draft: false }]);

    repo.pulls[0].close();
    await run('--pattern', 'two');
    expect(repo.files(repo.pulls[1].head)).toEqual(['.planwerk/review_patterns/two.md', 'db.ts']);
  });

  test('--local replaces a file only with --overwrite, and copies no secret', async ({ world, github }) => {
    const leak = { 'review_patterns/leak.md': pattern(`ghp_${'a1'.repeat(18)}`) };
    const cwd = await world.checkout(shop(github, { ...PATTERNS, ...leak }, { [ONE]: 'ours\n' }));

    const first = await world.run(['extract', '--local', '--all'], { cwd });

    expect(first).toMatchObject({ code: 1, stdout: 'Wrote .planwerk/review_patterns/two.md\n' });
    expect(first.stderr).toContain('Skipped review_patterns/leak.md — it holds a secret');
    expect(readFileSync(join(cwd, ONE), 'utf8')).toBe('ours\n');
    await world.run(['extract', '--local', '--force', '--overwrite', '--pattern', 'one'], { cwd });
    expect(readFileSync(join(cwd, ONE), 'utf8')).toBe(pattern('One'));
  });

  test('--to-catalog takes a directory as the wiki', async ({ world, github }) => {
    const cwd = await world.checkout(shop(github, undefined, { 'src/knowledge/catalog/a.md': pattern('A') }));
    world.write(PATTERNS);

    await world.run(['extract', '--to-catalog', '--pattern', 'two', '--wiki-repo', world.cwd], { cwd });

    expect(readFileSync(join(cwd, 'src/knowledge/catalog/two.md'), 'utf8')).toContain('**Category**: review\n');
  });

  test.for([
    [[], 'Pass --all'],
    [['--pattern', 'three'], 'no pattern "three". It has one, two.'],
    [['--all', '--local'], '.planwerk is a symlink'],
    [['--all'], '.planwerk is a symlink'],
    [['--all', '--to-catalog'], 'has no src/knowledge/catalog'],
  ])('refuses %j', async ([flags, message], { world, github }) => {
    const cwd = await world.checkout(shop(github, PATTERNS, { '.planwerk': { symlink: world.dir('elsewhere') } }));
    const result = await world.run(['extract', 'acme/shop', ...flags], { cwd });
    expect(result).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining(message) });
  });

  test.skipIf(!hasTerminal)('asks for each pattern until q', async ({ world, github }) => {
    const repo = shop(github, { ...PATTERNS, 'review_patterns/zed.md': pattern('Zed') });
    const keys = [
      { after: '(1/3) one: One', type: 'y\n' },
      { after: '(2/3)', type: 'q\n' },
    ];
    expect((await world.runInTerminal(['extract', 'acme/shop'], { keys })).code).toBe(0);
    expect(repo.files(BRANCH)).toEqual([ONE, 'db.ts']);
  });
});
