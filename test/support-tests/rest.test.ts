import { expect } from 'vitest';
import { primaryRateLimit, secondaryRateLimit, test } from '../support/world.ts';
import { octokit, openPull } from './client.ts';

const REPO = 'GET /repos/acme/shop';

test('tokens decide what a caller sees', async ({ github }) => {
  openPull(github, { private: true });
  const status = (account, route = REPO) =>
    octokit(github, account)
      .request(route)
      .then(
        ({ status }) => status,
        ({ status }) => status,
      );
  expect(await status(github.readOnly)).toBe(200);
  expect(await status(null)).toBe(404);
  expect(await status(github.addUser('outsider'))).toBe(404);
  expect(await status({ token: 'wrong' })).toBe(401);
  expect(await status(github.user, 'GET /user')).toBe(200);
  expect(await status(github.actions, 'GET /user')).toBe(403);
  expect(github.log[0]).toMatchObject({
    kind: 'api',
    path: '/repos/acme/shop',
    token: github.readOnly.token,
    status: 200,
  });
});

test('a pull request follows its head, its edits and its merge', async ({ github }) => {
  const pull = openPull(github);
  const { repo } = pull;
  const get = async () => (await octokit(github).request(`${REPO}/pulls/1`)).data;
  const opened = repo.sha();
  const moved = repo.commit('main', { 'b.txt': 'b\n' });
  expect(await get()).toMatchObject({
    base: { sha: opened },
    additions: 2,
    deletions: 2,
    changed_files: 1,
    body: null,
  });
  const head = repo.commit('feature', { 'c.txt': 'c\n' });
  expect(await get()).toMatchObject({ base: { sha: moved }, head: { sha: head }, commits: 2, merged: false });
  repo.moveBranch('release', opened);
  pull.edit({ title: 'Backport', base: 'release' });
  const merge_commit_sha = pull.merge('squash');
  expect(await get()).toMatchObject({
    title: 'Backport',
    base: { ref: 'release' },
    state: 'closed',
    merged: true,
    merge_commit_sha,
  });
});

test('lists pull requests by head', async ({ github }) => {
  openPull(github);
  const count = async (head) => (await octokit(github).request(`${REPO}/pulls`, { head })).data.length;
  expect([await count('acme:feature'), await count('acme:other'), await count('other')]).toEqual([1, 0, 1]);
});

test('faults hit the matching requests, in order and as often as asked', async ({ github }) => {
  const { repo } = openPull(github);
  const get = () =>
    octokit(github)
      .request(REPO)
      .catch((error) => error);
  github.inject({ kind: 'git' }, { status: 500 });
  github.inject({ path: '/repos' }, { ...secondaryRateLimit({ retryAfter: 3 }), times: 2 });
  github.inject({}, primaryRateLimit());
  github.inject({}, { drop: true });
  github.inject({}, { run: () => Object.assign(repo, { private: true }) });
  expect((await get()).response.headers['retry-after']).toBe('3');
  await get();
  expect(Number((await get()).response.headers['x-ratelimit-reset'])).toBeGreaterThan(Date.now() / 1000);
  await get();
  expect((await get()).data.private).toBe(true);
  const abort = new AbortController();
  github.inject({}, { hang: true, run: () => setTimeout(() => abort.abort(), 50) });
  await expect(octokit(github).request(REPO, { request: { signal: abort.signal } })).rejects.toThrow('aborted');
  expect(github.log.map(({ status }) => status)).toEqual([403, 403, 403, undefined, 200, undefined]);
});

test('a route that the fake lacks is a problem, not a 404', async ({ github }) => {
  await expect(octokit(github).request('GET /emojis')).rejects.toThrow('no route');
  expect(github.problems.splice(0)).toHaveLength(1);
});
