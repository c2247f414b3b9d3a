import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { REPOSITORY_PATTERNS } from '../../pipeline/context/load.ts';
import type { Services } from '../../pipeline/services.ts';

export const WIKI_PATTERNS = 'review_patterns';

/** The root of this checkout, or else the working directory. */
export async function projectRoot(services: Services): Promise<string> {
  return (await services.checkout())?.root ?? services.cwd;
}

export function isWikiRoot(directory: string): boolean {
  if (existsSync(join(directory, '.planwerk'))) return false;
  return directory.endsWith('.wiki') || [WIKI_PATTERNS, 'Home.md'].some((name) => existsSync(join(directory, name)));
}

/** Where this checkout keeps its patterns, be it of a repository or of a wiki. */
export async function defaultFolder(services: Services): Promise<string> {
  const root = await projectRoot(services);
  return join(root, isWikiRoot(root) ? WIKI_PATTERNS : REPOSITORY_PATTERNS);
}
