import { randomBytes } from 'node:crypto';
import { expect } from 'vitest';
import { git, test, withToken } from '../support/world.ts';
import { openPull } from './client.ts';

const files = { 'a.txt': 'one\n' };

test('commits every kind of file under any name', ({ github }) => {
  const repo = github.createRepo('acme/shop', { files });
  const odd = 'ü "q"\\\n.txt';
  repo.commit('main', {
    'a.txt': null,
    bin: Buffer.from([0, 1]),
    link: { symlink: 'bin' },
    run: { content: 'x', mode: '100755' },
    sub: { submodule: 'a'.repeat(40) },
    [odd]: 'odd\n',
  });
  expect(repo.files()).toEqual(['bin', 'link', 'run', 'sub', odd]);
  expect(repo.git('ls-tree', 'main').match(/^\d+/gm)).toEqual(['100644', '120000', '100755', '160000', '100644']);
  expect(repo.read(odd)).toBe('odd\n');
});

test.for([
  ['2', ['git-handshake', 'git-ls-remote'], ['git-handshake', 'git-ls-remote', 'git-fetch']],
  ['0', ['git-ls-remote'], ['git-ls-remote', 'git-fetch']],
])('tells a listing from a fetch in protocol %s', async ([version, listing, clone], { world, github }) => {
  const repo = github.createRepo('acme/shop', { files });
  const run = (...args) => git(world.cwd, '-c', `protocol.version=${version}`, ...args);
  expect(await run('ls-remote', repo.url, 'main')).toBe(`${repo.sha()}\trefs/heads/main`);
  await run('clone', repo.url);
  expect(github.log.map(({ kind }) => kind)).toEqual([...listing, ...clone]);
});

test('reads a gzipped fetch', async ({ world, github }) => {
  const repo = github.createRepo('acme/shop', { files });
  for (let i = 0; i < 25; i++) repo.commit(`b${i}`, {});
  await git(world.cwd, 'clone', repo.url, '.');
  expect(github.requests({ kind: 'git-fetch' })[0].headers['content-encoding']).toBe('gzip');
  expect(await git(world.cwd, 'rev-parse', 'origin/b24')).toBe(repo.sha('b24'));
});

test('a large push moves the pull request, and needs write access', async ({ world, github }) => {
  const pull = openPull(github);
  const dir = await world.checkout(pull.repo, { branch: 'feature' });
  world.write({ big: randomBytes(2_000_000) }, dir);
  await git(dir, 'add', '.');
  await git(dir, 'commit', '-m', 'Add');
  await expect(git(dir, 'push')).rejects.toThrow('could not read Username');
  await expect(git(dir, ...withToken(github.readOnly.token), 'push')).rejects.toThrow('403');
  const push = (...args) => git(dir, ...withToken(github.user.token), 'push', ...args);
  await expect(push('origin', 'HEAD:refs/pull/1/head')).rejects.toThrow('hidden ref');
  await push();
  const head = await git(dir, 'rev-parse', 'HEAD');
  expect([pull.headSha, pull.repo.sha('refs/pull/1/head')]).toEqual([head, head]);
});

test('a private repository and its wiki need a token with access', async ({ world, github }) => {
  const repo = github.createRepo('acme/shop', { files, wiki: files, private: true });
  for (const { url } of [repo, repo.wiki]) {
    const list = (...options) => git(world.cwd, ...options, 'ls-remote', url);
    await expect(list()).rejects.toThrow('could not read Username');
    await expect(list(...withToken('wrong'))).rejects.toThrow('could not read Username');
    await expect(list(...withToken(github.addUser('outsider').token))).rejects.toThrow('Repository not found');
    expect(await list(...withToken(github.user.token))).toContain(url === repo.url ? 'heads/main' : 'heads/master');
  }
});

test('a wiki takes a push only once it exists', async ({ world, github }) => {
  const repo = github.createRepo('acme/shop', { files });
  const dir = await world.checkout(repo);
  const push = () => git(dir, ...withToken(github.user.token), 'push', repo.wiki.url, 'HEAD:refs/heads/master');
  await expect(push()).rejects.toThrow('Repository not found');
  repo.wiki.init();
  await push();
  expect(repo.wiki.files()).toEqual(['a.txt']);
});

test("a fork's commits appear under the pull request's ref", ({ github }) => {
  const repo = github.createRepo('acme/shop', { files });
  const fork = repo.fork('outsider');
  fork.commit('fix', { 'a.txt': 'two\n' });
  const pull = repo.openPull({ head: 'fix', headRepo: fork });
  const forced = fork.commit('fix', { 'a.txt': 'three\n' }, { from: 'main' });
  expect(repo.sha('refs/pull/1/head')).toBe(forced);
  expect([pull.author.login, pull.size.commits, repo.findCommit('fix')]).toEqual(['outsider', 1, undefined]);
  pull.merge();
  expect(repo.read('a.txt')).toBe('three\n');
});
