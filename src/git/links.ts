import { posix } from 'node:path';
import type { Tree } from './tree.ts';

const MAX_LINKS = 8;

/** Where a path leads by the tree's own symlinks, with '' for the root. Undefined if it leaves the tree, or loops. */
export async function linkTarget(tree: Tree, path: string, followed = 0): Promise<string | undefined> {
  const names = path.split('/');
  for (let depth = 1; depth <= names.length; depth++) {
    const entry = await tree.find(names.slice(0, depth).join('/'));
    if (entry?.kind !== 'symlink') continue;
    const written = new TextDecoder().decode((await tree.read([entry]))[0]);
    const target = posix.join(posix.dirname(entry.path), written, ...names.slice(depth)).replace(/\/$/, '');
    if (followed === MAX_LINKS || posix.isAbsolute(written) || target.split('/')[0] === '..') return undefined;
    return linkTarget(tree, target === '.' ? '' : target, followed + 1);
  }
  return path;
}
