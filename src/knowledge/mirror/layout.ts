import { join } from 'node:path';
import { hasCode } from '../../core/errors.ts';
import { type RepoRef, repoName } from '../../core/references.ts';
import type { ItemKind } from '../../github/history/model.ts';

export const ITEM_FOLDERS: Record<ItemKind, string> = { issue: 'issues', pull: 'pulls' };
export const WIKI_FOLDER = 'wiki';
export const STATE_FILE = 'state.json';

export function mirrorDirectory(cacheDirectory: string, repo: RepoRef): string {
  return join(cacheDirectory, 'brain', repoName(repo).toLowerCase());
}

/** A place beside a mirror. No repository has a `~` in its name. */
export function beside(directory: string, purpose: string): string {
  return `${directory}~${purpose}`;
}

/** For `catch`: a missing file gives undefined. */
export function ifMissing(error: unknown): undefined {
  if (!hasCode(error, 'ENOENT')) throw error;
  return undefined;
}
