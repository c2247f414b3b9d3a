import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { validate } from '@octokit/graphql-schema';
import { expect } from 'vitest';
import { GitHub } from '../../../src/github/client.ts';
import { githubHost } from '../../../src/github/host.ts';
import { readCommits } from '../../../src/knowledge/mirror/commit-list.ts';
import { readItem } from '../../../src/knowledge/mirror/items.ts';
import { syncCommits } from '../../../src/knowledge/mirror/sync-commits.ts';
import { syncItems } from '../../../src/knowledge/mirror/sync-items.ts';
import { gitSync } from '../../support/git.ts';
import { graphqlRateLimit, test } from '../../support/world.ts';

const FROM_SCRATCH = { cursor: undefined };
const named = (name) => ({ kind: 'api', where: ({ body }) => body.query.startsWith(`query ${name}`) });

function setUp(world, { issues = 0, files = { 'a.ts': 'one\n' } } = {}) {
  const repo = world.github.createRepo('acme/shop', { files });
  for (let count = 0; count < issues; count++) repo.openIssue();
  const quiet = () => {};
  const github = new GitHub({
    host: githubHost(world.env),
    token: { value: world.env.GH_TOKEN, source: 'GH_TOKEN' },
    version: '0',
    log: { debug: quiet, warn: quiet },
    signal: new AbortController().signal,
  });
  const directory = world.dir('mirror');
  const target = {
    github,
    repo: { owner: 'acme', name: 'shop' },
    directory,
    progress: { stage: quiet, advance: quiet },
  };
  return { repo, target, read: (file) => readItem(directory, file) };
}

function addCommits(repo, branch, count, from, time = 1_800_000_000) {
  const commit = (n) => `commit refs/heads/${branch}\ncommitter A <a@example.com> ${time + n} +0000\ndata 1\nx\n`;
  const rest = Array.from({ length: count - 1 }, (_, n) => commit(n + 1));
  gitSync(
    repo.dir,
    ['fast-import', '--quiet', '--force'],
    [`${commit(0)}from ${repo.sha(from)}\n`, ...rest].join('\n'),
  );
}

test('every nested list is read past its first page, with valid queries', async ({ world, github }) => {
  const { repo, target, read } = setUp(world);
  repo.commit('feature', { 'a.ts': 'two\n' });
  addCommits(repo, 'feature', 104, 'feature');
  const pull = repo.openPull({ head: 'feature' });
  for (let n = 0; n < 205; n++) pull.comment(`comment ${n}`, { author: n === 0 ? null : 'visitor' });
  pull.review({ comments: Array.from({ length: 35 }, (_, n) => ({ path: 'a.ts', line: 1, body: `thread ${n}` })) });
  for (let n = 0; n < 140; n++) pull.threads[34].reply(`reply ${n}`);
  pull.startPendingReview({ author: github.user, body: 'draft', comments: [{ path: 'a.ts', line: 1, body: 'draft' }] });

  await syncItems(target, FROM_SCRATCH);

  const { blocks } = await read('pulls/1.md');
  const counts = {};
  for (const { kind } of blocks) counts[kind] = (counts[kind] ?? 0) + 1;
  expect(counts).toEqual({ body: 1, comment: 205, review: 141, thread: 35, 'thread-comment': 175, commit: 105 });
  expect(blocks[1]).toMatchObject({ author: '', text: 'comment 0' });
  expect(blocks.at(-106).text).toBe('reply 139');
  for (const query of new Set(github.requests({ kind: 'api' }).map(({ body }) => body.query))) {
    expect(validate(query)).toEqual([]);
  }
});

test('an issue names what closed it', async ({ world, github }) => {
  const { repo, target, read } = setUp(world);
  const issue = repo.openIssue({ labels: ['bug'], author: github.actions });
  const sha = repo.commit('fix', { 'a.ts': 'two\n' }, { message: 'Count on\n\nFixes #1' });
  repo.openPull({ head: 'fix', body: 'Closes #1' }).merge();
  issue.close();

  await syncItems(target, FROM_SCRATCH);
  await syncCommits(target);

  const closed = { state: 'closed', stateReason: 'completed', closedByPrs: [2], closerCommit: sha };
  expect(await read('issues/1.md')).toMatchObject({ ...closed, labels: ['bug'], authorIsBot: true });
  const pull = await read('pulls/2.md');
  expect(pull).toMatchObject({ state: 'merged', closesIssues: [1], baseBranch: 'main' });
  expect(pull.blocks.at(-1)).toMatchObject({ sha, headline: 'Count on', text: 'Fixes #1' });
  expect((await readCommits(target.directory)).find((commit) => commit.sha === sha).pr).toBe(2);
});

test('what changes or goes during a sync is neither missed nor fatal', async ({ world, github }) => {
  const { repo, target, read } = setUp(world, { issues: 130 });
  const secondPage = { kind: 'api', where: ({ body }) => body.variables.issueAfter };
  github.inject(secondPage, { run: () => repo.issues.get(3).comment('moved to the front') });
  github.inject(named('Items'), { run: () => repo.issues.delete(120) });

  expect(await syncItems(target, FROM_SCRATCH)).toMatchObject({ issues: 129 });
  expect((await read('issues/3.md')).blocks[1].text).toBe('moved to the front');
});

test('a second update within the same second is fetched', async ({ world }) => {
  const { repo, target, read } = setUp(world, { issues: 1 });
  const issue = repo.issues.get(1);
  issue.updatedAt = new Date().toISOString();
  const { cursor } = await syncItems(target, FROM_SCRATCH);
  issue.title = 'Renamed at once';
  await syncItems(target, { cursor });
  expect((await read('issues/1.md')).title).toBe('Renamed at once');
});

test.for([
  { status: 502, body: {} },
  { status: 200, body: { errors: [{ message: 'Something went wrong. This may be the result of a timeout.' }] } },
])('pages shrink while GitHub gives up on them ($status)', async (fault, { world, github }) => {
  const { target } = setUp(world, { issues: 60 });
  github.inject({ kind: 'api', where: ({ body }) => body.variables.ids?.length > 4 }, { ...fault, times: Infinity });
  expect(await syncItems(target, FROM_SCRATCH)).toMatchObject({ fetched: 60, issues: 60 });
});

test('after a rate limit, nothing is fetched twice', async ({ world, github }) => {
  const { repo, target } = setUp(world, { issues: 70 });
  addCommits(repo, 'main', 350, 'main');
  const limit = graphqlRateLimit({ resetIn: 3600 });
  github.inject({ kind: 'api', where: ({ body }) => body.variables.ids?.length === 20 }, limit);
  github.inject({ kind: 'api', where: ({ body }) => body.variables.after === btoa('cursor:299') }, limit);
  await expect(syncItems(target, FROM_SCRATCH)).rejects.toThrow('rate limit');
  await expect(syncCommits(target)).rejects.toThrow('rate limit');
  github.clearLog();

  expect(await syncItems(target, FROM_SCRATCH)).toMatchObject({ fetched: 20, issues: 70 });
  expect(await syncCommits(target)).toEqual({ added: 351, total: 351, replaced: false });
  expect(github.requests(named('Commits'))).toHaveLength(2);
  expect(existsSync(join(target.directory, 'history.pages-1.jsonl'))).toBe(false);
});

test('the commit list follows a merge of old commits, and a force push', async ({ world }) => {
  const { repo, target } = setUp(world);
  const root = repo.sha();
  const shas = async () => (await readCommits(target.directory)).map(({ sha }) => sha);
  addCommits(repo, 'old', 2, root, 1_790_000_000);
  addCommits(repo, 'main', 150, root);
  await syncCommits(target);

  repo.openPull({ head: 'old' }).merge();
  expect(await syncCommits(target)).toEqual({ added: 3, total: 154, replaced: false });
  expect((await shas()).at(-1)).toBe(repo.sha());

  const tip = repo.commit('main', { 'b.ts': '' }, { from: root });
  expect(await syncCommits(target)).toMatchObject({ total: 2, replaced: true });
  expect(await shas()).toEqual([root, tip]);
});

test('an empty repository has an empty mirror', async ({ world }) => {
  const { target } = setUp(world, { files: null });
  expect(await syncItems(target, FROM_SCRATCH)).toMatchObject({ listed: 0, issues: 0 });
  expect(await syncCommits(target)).toMatchObject({ total: 0 });
});
