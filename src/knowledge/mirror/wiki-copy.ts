import { chmod, mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { FileSource } from '../../core/files.ts';
import type { Git } from '../../git/git.ts';
import { Tree } from '../../git/tree.ts';
import { beside, WIKI_FOLDER } from './layout.ts';
import { remove, replaceDirectory, writePrivate } from './write.ts';

const BATCH = 100;
const UNSAFE_PATH = /(^|[/\\])(\.\.|\.git)([/\\]|$)/i;

export interface WikiCopy {
  files: FileSource;
  /** For a wiki on GitHub, whose copy is a clone. */
  origin: string | undefined;
}

/** Writes the files itself, since a checkout would create links and run the filters that the wiki names. */
export async function copyWiki(git: Git, directory: string, { files, origin }: WikiCopy): Promise<void> {
  const wiki = join(directory, WIKI_FOLDER);
  const fresh = beside(wiki, 'new');
  await remove(fresh);
  await mkdir(fresh, { mode: 0o700 });
  const entries = (await files.list('')).filter(({ kind, path }) => kind === 'file' && !UNSAFE_PATH.test(path));
  for (let start = 0; start < entries.length; start += BATCH) {
    const batch = entries.slice(start, start + BATCH);
    const contents = await files.read(batch);
    await Promise.all(
      batch.map(({ path }, index) => writePrivate(join(fresh, path), Buffer.from(contents[index] ?? []))),
    );
  }
  if (origin && files instanceof Tree) await addHistory(git.with({ cwd: fresh }), fresh, files, origin);
  await replaceDirectory(wiki, fresh);
}

async function addHistory(git: Git, directory: string, tree: Tree, origin: string): Promise<void> {
  const cached = await tree.git.text(['rev-parse', '--absolute-git-dir']);
  await git.text(['init', '--quiet', '--initial-branch=master']);
  await git.text(['remote', 'add', 'origin', origin]);
  await git.text(['fetch', '--quiet', '--no-tags', '--no-auto-gc', '--no-write-fetch-head', cached, tree.id]);
  await git.text(['update-ref', 'HEAD', tree.id]);
  await git.text(['read-tree', 'HEAD']);
  for (const entry of await readdir(directory, { recursive: true, withFileTypes: true })) {
    await chmod(join(entry.parentPath, entry.name), entry.isDirectory() ? 0o700 : 0o600);
  }
}
