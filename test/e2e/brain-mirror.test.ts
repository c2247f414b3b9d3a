import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { Database } from '../../src/knowledge/search/sqlite.ts';
import { git, hasTerminal, test, toolCalls } from '../support/world.ts';
import { found, openShop, reviewer } from './shop.ts';

const SYNC = ['brain', 'sync', 'acme/shop'];
const SEARCH = ['brain', 'search', 'acme/shop'];
const FETCHING = { kind: 'api', where: ({ body }) => body?.variables?.ids };
const mirrorIn = (world) => join(world.cacheDir, 'brain/acme/shop');

test('syncs, searches offline, and outlives the cache', async ({ world, github }) => {
  const { repo } = openShop(github);
  const issue = repo.openIssue({ title: 'Totals drift', body: 'Rounding \x1b[31mfails\n::error::x', labels: ['bug'] });
  const wiki = `wiki: acme/shop.wiki at ${repo.wiki.sha().slice(0, 7)}`;

  expect(await world.run(['brain', 'sync', 'acme/shop'])).toMatchObject({
    code: 0,
    stderr: '',
    stdout: `Mirror of acme/shop at ${mirrorIn(world)}
items: 2 listed, 2 fetched, 2 in the mirror (1 issues, 1 pull requests)
history: 1 new commits, 1 in the mirror
${wiki}\n`,
  });
  expect(await git(join(mirrorIn(world), 'wiki'), 'rev-parse', 'HEAD')).toBe(repo.wiki.sha());
  issue.comment('Use whole cents.');
  expect((await world.run(SYNC)).stdout).toContain(
    `1 listed, 1 fetched, 2 in the mirror (1 issues, 1 pull requests)\nhistory: 0 new commits, 1 in the mirror\n${wiki}, unchanged\n`,
  );
  await world.run(['--clear-cache']);
  await world.run(['cache', 'prune', '--cache-max-age', '1ms']);
  await github.close();

  const { stdout } = await world.run([...SEARCH, '--json', 'cent']);
  expect(stdout.split('\n')).toHaveLength(2);
  const { hits } = JSON.parse(stdout);
  expect(hits.map(({ file }) => file)).toEqual(['wiki/memory/cents.md', 'issues/2.md']);
  expect(hits[1]).toMatchObject({ id: 'issues/2.md:2', block: { kind: 'comment', count: 3, author: 'maintainer' } });
  const shown = await world.run([...SEARCH, '--show', 'issues/2.md:1']);
  expect(shown.stdout).toContain('\n| Rounding [31mfails\n| ::error::x\n');
  const open = readdirSync(mirrorIn(world), { recursive: true }).filter(
    (name) => statSync(join(mirrorIn(world), name)).mode & 0o077,
  );
  expect(open).toEqual([]);
});

test('a killed --full leaves the old mirror, and two syncs take turns', async ({ world, github }) => {
  const { repo } = openShop(github);
  repo.openIssue({ title: 'Spam' });
  await world.run(SYNC);
  repo.issues.delete(2);
  github.inject(FETCHING, { hang: true, run: () => killed.kill('SIGKILL') });
  const killed = world.start([...SYNC, '--full']);
  await killed.result;
  expect((await world.run([...SEARCH, 'spam'])).stdout).toMatch(/^Search of acme\/shop, mirror synced \S+: 1 hits\n/);

  const both = await Promise.all([world.run([...SYNC, '--full']), world.run(SYNC)]);
  expect(both.map(({ code }) => code)).toEqual([0, 0]);
  expect((await world.run([...SEARCH, 'spam'])).stdout).toContain(': 0 hits');
  expect(readdirSync(join(world.cacheDir, 'brain/acme'))).toEqual(['shop']);
});

test('a deleted issue leaves the mirror and its index with the next sync', async ({ world, github }) => {
  const { repo } = openShop(github);
  const leak = repo.openIssue({ title: 'Login', body: 'The password is zanzibar7' });
  await world.run(SYNC);
  expect((await world.run([...SEARCH, 'zanzibar7'])).stdout).toContain(': 1 hits');
  repo.openIssue({ title: 'Another, so that the count stays the same' });
  repo.issues.delete(leak.number);

  const { stdout, stderr } = await world.run(SYNC);

  expect(stdout).toContain('2 in the mirror (1 issues, 1 pull requests)');
  expect(stderr).toContain('Removed 1 item that');
  expect((await world.run([...SEARCH, 'zanzibar7'])).stdout).toContain(': 0 hits');
  expect(existsSync(join(mirrorIn(world), `issues/${leak.number}.md`))).toBe(false);
});

test('--full does not lose the wiki to an outage', async ({ world, github }) => {
  openShop(github);
  world.write({ 'wiki/Old.md': 'kept' }, mirrorIn(world));
  github.inject({ kind: 'git' }, { status: 503, times: Infinity });
  const { code, stderr } = await world.run([...SYNC, '--full']);
  expect([code, existsSync(join(mirrorIn(world), 'wiki/Old.md'))]).toEqual([1, true]);
  expect(stderr).toContain('The old mirror is unchanged.');
});

test('a failed part lets the others run, and the mirror stays unfinished', async ({ world, github }) => {
  openShop(github, { wiki: undefined });
  github.inject(FETCHING, { status: 403, body: { message: 'Forbidden' } });
  const { code, stdout, stderr } = await world.run(SYNC);
  expect(code).toBe(1);
  expect(stdout).toContain('history: 1 new commits, 1 in the mirror\nwiki: acme/shop.wiki not mirrored\n');
  expect(stderr).toContain('issues: read');
  expect((await world.run([...SEARCH, 'x'])).stderr).toContain('Run `planwerk-agent brain sync');
});

test('a missing token or repository is named, and leaves nothing behind', async ({ world }) => {
  expect((await world.run(SYNC, { env: { GH_TOKEN: undefined } })).stderr).toMatch(/needs a token.*GH_TOKEN/);
  expect((await world.run(SYNC)).stderr).toMatch(/^error: .*does not exist.*\n$/);
  expect(existsSync(mirrorIn(world))).toBe(false);
});

const GO_ISSUE = `---
format: 1
kind: issue
repo: acme/shop
number: 2
id: I_kwDO
url: https://github.com/acme/shop/issues/2
title: 'Totals: drift'
state: closed
author: developer
author_is_bot: false
author_association: MEMBER
labels:
    - bug
created_at: 2026-01-01T00:00:00Z
updated_at: "2026-06-01T00:00:00Z"
closed_by_prs: null
---
# Totals: drift

<!-- planwerk-agent:mirror body {"lines":0} -->

<!-- planwerk-agent:mirror comment {"id":"IC_1","url":"u","author":"maintainer","association":"OWNER","created":"2026-01-02T00:00:00Z","updated":"2026-01-02T00:00:00Z","lines":2} -->
Floats are to blame.
Use cents.

`;

test("the Go tool's mirror opens and goes on, and errors repeat no argument", async ({ world, github }) => {
  const { repo } = openShop(github);
  repo.openIssue();
  const state = {
    version: 1,
    repo: 'acme/shop',
    synced_at: '2026-01-03T00:00:00Z',
    items: { cursor: '2026-01-01T00:00:00Z' },
  };
  const history = `{"sha":"${repo.sha()}","committed_at":"2026-01-01T00:00:00Z","pr":0}\n`;
  const files = { 'issues/2.md': GO_ISSUE, 'state.json': JSON.stringify(state), 'history.jsonl': history };
  world.write(files, mirrorIn(world));
  const foreign = new Database(join(mirrorIn(world), 'index.sqlite'));
  foreign.script('create table files (path text); create virtual table blocks using fts5(text)');
  foreign.close();

  expect((await world.run([...SEARCH, '--label', 'BUG', 'floats'])).stdout).toBe(
    `Search of acme/shop, mirror synced 2026-01-03T00:00:00Z: 1 hits

1. issue #2 (closed): Totals: drift [bug]
   id issues/2.md:2 (of 0-2), comment by maintainer (owner) on 2026-01-02
   u
   | Floats are to blame. Use cents.
`,
  );
  expect((await world.run(SYNC)).stdout).toMatch(/1 fetched, 2 in the mirror.*\nhistory: 0 new commits/);

  for (const args of [
    ['ECHO', 'x'],
    ['acme/shop', 'x', '--type', 'ECHO'],
    ['acme/shop', 'x', '--limit', 'ECHO'],
    ['acme/shop', '--show', '../ECHO:1'],
  ]) {
    const { code, stderr } = await world.run(['brain', 'search', ...args]);
    expect([code, stderr.startsWith('error: '), stderr.includes('ECHO')]).toEqual([1, true, false]);
  }
});

test('--brain gives the review a search, and keys its result by the mirror', async ({ world, github, claude }) => {
  const { repo, pull } = openShop(github);
  const issue = repo.openIssue({ title: 'Raw SQL', body: 'The builder prevents injection.' });
  const calls = [{ query: 'injections' }, { id: 'issues/2.md:1' }, { id: 'issues/2.md:9' }];
  const search = toolCalls(calls.map((input) => ({ name: 'brain_search', input })));
  claude.handle(
    reviewer({
      primary: ({ turn, toolNames }) => (turn === 1 && toolNames.includes('brain_search') ? search : found()),
    }),
  );
  const review = () => world.run(['review', '--brain', pull.ref]);

  expect((await review()).stderr).toContain('Run `planwerk-agent brain sync acme/shop`');
  await world.run(SYNC);
  await review();
  const [hits, block, missing] = claude.requests.at(-1).toolResults;
  expect(hits.text).toMatch(/\n<project-history>\n1\. issue #2 \(open\): Raw SQL\n {3}id issues\/2.md:1 /);
  expect(block.text).toContain('| The builder prevents injection.');
  expect(missing).toMatchObject({ isError: true, text: expect.stringContaining('0 to 1') });

  const before = claude.requests.length;
  await world.run(SYNC);
  await review();
  expect(claude.requests).toHaveLength(before);
  issue.edit({ body: 'An injection happened.' });
  await world.run(SYNC);
  await review();
  expect(claude.requests.at(-1).toolResults[0].text).toContain('An injection happened.');
});

test.skipIf(!hasTerminal)('a terminal shows a progress bar', async ({ world, github }) => {
  const repo = github.createRepo('acme/shop');
  for (let count = 0; count < 100; count++) repo.openIssue();
  github.inject(FETCHING, { times: 2, run: () => new Promise((resolve) => setTimeout(resolve, 700)) });
  expect((await world.runInTerminal(SYNC)).stdout).toMatch(/█{10}░{10} 50\/100/);
});
