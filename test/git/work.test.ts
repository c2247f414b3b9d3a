import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { autosquash } from '../../src/git/work/commit.ts';
import { land } from '../../src/git/work/land.ts';
import { publish, push } from '../../src/git/work/push.ts';
import { rebase } from '../../src/git/work/rebase.ts';
import { test as base } from '../support/editing.ts';
import { git } from '../support/world.ts';

const test = base.extend({
  repo: async ({ github }, use) => {
    const repo = github.createRepo('acme/shop', { files: { a: '0\n', b: '0\n' } });
    repo.commit('feature', { a: '1\n' }, { message: 'First\n\n#1 stays' });
    await use(repo);
  },
  start: ({ world, repo, editing }, use) =>
    use(async (options) => {
      const opened = await editing(repo, { branch: 'feature', ...options });
      const change = (files, message, fixup) => {
        world.write(files, opened.work.root);
        return opened.editor.commit({ message, fixup });
      };
      const subjects = async () => (await opened.work.commits()).map(({ subject }) => subject);
      return { ...opened, change, subjects, from: repo.sha('feature') };
    }),
});

test('folds a fixup, and appends one that conflicts', async ({ repo, start }) => {
  const { work, change, subjects, from, target } = await start();
  await change({ b: '1\n' }, 'Second');
  await change({ a: '2\n' }, 'Mend', from);
  expect(await publish(work, target, { from, fold: true })).toMatchObject({ kind: 'pushed', folded: true });
  expect(await subjects()).toEqual(['First', 'Second']);
  expect(repo.read('a', 'feature')).toBe('2\n');

  await change({ b: '2\n' }, 'Clash', (await work.commits())[0].id);
  expect(await autosquash(work)).toBe('appended');
  expect(await subjects()).toEqual(['First', 'Second', 'Clash']);
});

test("keeps someone else's commits", async ({ repo, start }) => {
  const { work, change, subjects, from, target } = await start();
  await change({ a: '2\n' }, 'Mend', from);
  repo.commit('feature', { b: 'theirs\n' }, { message: 'Theirs' });
  expect(await push(work, target)).toMatchObject({ kind: 'moved' });
  expect(await publish(work, target, { from, fold: true })).toMatchObject({ kind: 'pushed', replayed: true });
  expect(await subjects()).toEqual(['First', 'Theirs', 'Mend']);

  const seen = repo.sha('feature');
  await change({ a: 'ours\n' }, 'Ours');
  const theirs = repo.commit('feature', { a: 'theirs\n' });
  expect(await publish(work, target, { from: seen })).toMatchObject({ kind: 'moved', theirs });
  expect(repo.sha('feature')).toBe(theirs);
});

test('tells a refusal from a lost answer, and holds back our credentials', async ({ github, repo, start }) => {
  const { work, change, target } = await start();
  const { id } = await change({ a: '2\n' }, 'Second');
  github.inject({ kind: 'git-handshake' }, { status: 403 });
  expect((await push(work, target)).kind).toBe('denied');
  github.inject({ kind: 'git-push' }, { status: 502, after: true });
  expect(await push(work, target)).toEqual({ kind: 'pushed', head: id });

  await change({ a: `\0${github.user.token}` }, 'Leak');
  await change({ a: '3\n' }, 'Hide');
  expect((await push(work, target)).kind).toBe('secret');
  expect(repo.sha('feature')).toBe(id);
});

test('stops a rebase at a conflict until its markers are gone', async ({ world, repo, start }) => {
  const onto = repo.commit('main', { a: 'main\n' });
  const { work, subjects, from } = await start();
  await (await rebase(work, onto)).abort();
  expect(await work.head()).toBe(from);

  const conflict = await rebase(work, onto);
  expect(conflict).toMatchObject({ files: ['a'], commit: { id: from } });
  expect(await conflict.continue()).toBe(conflict);
  world.write({ a: 'both\n' }, work.root);
  expect(await conflict.continue()).toBeUndefined();
  expect([work.base, await subjects()]).toEqual([onto, ['First']]);
  expect(await work.objects.text(['log', '-1'])).toContain('#1 stays');
});

test('runs nothing that the files name', async ({ world, repo, start }) => {
  const ran = join(world.root, 'ran');
  const filter = `[filter "x"]\nclean = touch ${ran}\n`;
  world.write({ '.gitconfig': filter }, world.home);
  repo.commit('feature', { sub: { submodule: repo.sha('main') } });
  const { work, change } = await start();
  for (const folder of ['sub', 'nested']) {
    await git(work.root, 'clone', '--quiet', repo.dir, folder);
    world.write({ '.git/config': filter, '.gitattributes': '* filter=x', a: '9\n' }, join(work.root, folder));
  }

  const committing = change({ '.gitattributes': '* filter=x', '.git': 'gitdir: nested/.git', a: '2\n' }, 'Second');

  await expect(committing).rejects.toThrow('filter "x", which does not run here');
  expect((await (await work.snapshot()).find('nested/a')).kind).toBe('file');
  expect(existsSync(ran)).toBe(false);
});

test('moves the local branch only when nothing is lost', async ({ world, repo, start }) => {
  const cwd = await world.checkout(repo, { branch: 'feature' });
  world.write({ b: 'mine\n' }, cwd);
  const { work, change, services } = await start({ cwd });
  const checkout = await services.checkout();
  const second = await change({ a: '2\n' }, 'Second');
  expect(await land(work, checkout)).toEqual({ branch: 'feature' });
  expect(await git(cwd, 'status', '--short')).toBe(' M b');

  const third = await change({ b: '3\n' }, 'Third');
  const kept = await land(work, checkout);
  expect(kept.warning).toContain('uncommitted changes to b');
  expect(await git(cwd, 'rev-parse', 'HEAD', kept.branch)).toBe(`${second.id}\n${third.id}`);
  await git(cwd, 'commit', '-am', 'Mine');
  expect((await land(work, checkout)).warning).toContain('did not start from');
  expect(readFileSync(join(cwd, 'b'), 'utf8')).toBe('mine\n');
});
