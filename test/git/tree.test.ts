import { expect, vi } from 'vitest';
import { Git } from '../../src/git/git.ts';
import { grep } from '../../src/git/grep.ts';
import { Tree } from '../../src/git/tree.ts';
import { test } from '../support/world.ts';

function treeOf({ world, github }, files) {
  const repo = github.createRepo('acme/shop', { files });
  return new Tree(Git.create(repo.dir, world.env, new AbortController().signal), 'main');
}

test('git is asked once for a folder and all below it, and once for a file', async ({ world, github }) => {
  const tree = treeOf({ world, github }, { 'a/b': 'same', 'a/bc': 'other', 'a/c/d': 'same', ab: '' });
  const run = vi.spyOn(tree.git, 'run');
  const paths = async (path) => (await tree.list(path)).map((entry) => entry.path);
  const texts = async (path) => (await tree.read(await tree.list(path))).map(String);

  expect(await paths('a')).toEqual(['a/b', 'a/bc', 'a/c/d']);
  expect(await paths('a/b')).toEqual(['a/b']);
  expect(await texts('a/b')).toEqual(['same']);
  expect(await texts('a/c')).toEqual(['same']);
  expect(run).toHaveBeenCalledTimes(2);
  expect(await texts('a')).toEqual(['same', 'other', 'same']);
});

test.for(['', 'src/'])(
  'a search of more files than a command line holds, under "%s"',
  async (folder, { world, github }) => {
    const within = ['main.go', ...Array.from({ length: 600 }, (_, n) => `${folder}${n}.go`)];
    const tree = treeOf(
      { world, github },
      Object.fromEntries([...within, 'x.md', 'src/x.md'].map((path) => [path, 'hit'])),
    );

    const { matches } = await grep(tree, { pattern: 'hit', within });

    expect(matches.map(({ path }) => path).sort()).toEqual(within.sort());
  },
);
