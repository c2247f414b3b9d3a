import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { UserError } from '../../src/core/errors.ts';
import { directorySource } from '../../src/knowledge/directory-source.ts';

const base = mkdtempSync(join(tmpdir(), 'directory-source-'));
afterAll(() => rmSync(base, { recursive: true }));
for (const path of ['root/a/b.md', 'root/a.md', 'root/.git/config', 'outside/x.md']) {
  mkdirSync(dirname(join(base, path)), { recursive: true });
  writeFileSync(join(base, path), path);
}
symlinkSync('../outside', join(base, 'root/link'));
const source = directorySource(join(base, 'root'));

it.each([
  ['', ['a.md', 'a/b.md', 'link']],
  ['a', ['a/b.md']],
  ['a/b.md', ['a/b.md']],
  ['link', ['link']],
  ['link/x.md', []],
  ['../outside', []],
  ['.git', []],
  ['a.md/x', []],
  ['missing', []],
])('lists %j', async (path, expected) => {
  expect((await source.list(path)).map((entry) => entry.path)).toEqual(expected);
});

it('reads a symlink as its target path', async () => {
  expect((await source.read(await source.list(''))).map(String)).toEqual(['root/a.md', 'root/a/b.md', '../outside']);
});

it('follows a root that is itself a symlink', async () => {
  expect(await directorySource(join(base, 'root/link')).list('')).toEqual([{ path: 'x.md', kind: 'file', size: 12 }]);
});

it('explains a file that cannot be read', async () => {
  await expect(source.read([{ path: 'gone.md', kind: 'file', size: 1 }])).rejects.toThrow(UserError);
});
