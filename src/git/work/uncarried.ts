// Changes that a commit of ours would lose or spoil.
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Worktree } from './worktree.ts';

/** Why a change to one of these paths cannot be delivered. */
export async function whyUncarried(work: Worktree, paths: string[]): Promise<string | undefined> {
  if (paths.length === 0) return undefined;
  const submodule = (await work.submodules()).find((folder) => paths.some((path) => path.startsWith(`${folder}/`)));
  if (submodule) return inSubmodule(submodule);
  const [[path, filter] = []] = await work.filtersOf(paths);
  return (
    path &&
    `${path} is stored through git's filter "${filter}", which does not run here, so a commit would store it wrongly.`
  );
}

/** The submodules whose folders are no longer empty. */
export async function filledSubmodules(work: Worktree): Promise<string[]> {
  const filled: string[] = [];
  for (const folder of await work.submodules())
    if ((await readdir(join(work.root, folder)).catch(() => [])).length > 0) filled.push(folder);
  return filled;
}

export function inSubmodule(folder: string): string {
  return `${folder} is a submodule. Its files belong to another repository, so no commit here can carry a change to them.`;
}
