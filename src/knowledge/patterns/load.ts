import type { FileEntry, FileSource } from '../../core/files.ts';
import { MARKDOWN_EXTENSION, readPages, type Warn } from '../page.ts';
import { parsePattern } from './parse.ts';
import { nameKey, type Pattern, type Tier } from './pattern.ts';

export interface PatternFolder {
  tier: Tier;
  /** Names the source in messages. */
  label: string;
  files: FileSource;
  /** A folder in `files` ('' is the root), or one file. */
  dir: string;
}

/** The patterns of all folders, a later one replacing an earlier one of the same name. */
export async function loadPatterns(folders: PatternFolder[], warn: Warn): Promise<Pattern[]> {
  const byName = new Map<string, Pattern>();
  for (const folder of folders) {
    for (const [key, pattern] of await loadFolder(folder, warn)) byName.set(key, pattern);
  }
  return [...byName.values()];
}

async function loadFolder(folder: PatternFolder, warn: Warn): Promise<Map<string, Pattern>> {
  const { tier, label, files, dir } = folder;
  const originOf = (path: string): string => [label, path].filter(Boolean).join(':');
  const report = (path: string, problem: string): void => warn(`${originOf(path)}: ${problem}`);
  const entries = (await files.list(dir)).filter((entry) => isCandidate(entry, dir));
  for (const { path, kind } of entries) {
    if (kind !== 'file')
      report(path, `skipped: it is a ${kind}, which is not followed. Put the files themselves there.`);
  }

  const patterns = new Map<string, Pattern>();
  const regular = entries.filter(({ kind }) => kind === 'file');
  for (const { path, text } of await readPages(files, regular, report)) {
    const pattern = await parsePattern(text, { tier, path, origin: originOf(path) }, warn);
    if (!pattern) continue;
    const twin = patterns.get(nameKey(pattern.name));
    if (twin) report(path, `it replaces ${twin.path}, which is also named "${twin.name}". Rename one to keep both.`);
    patterns.set(nameKey(pattern.name), pattern);
  }
  return patterns;
}

function isCandidate({ path }: FileEntry, dir: string): boolean {
  return path === dir || (MARKDOWN_EXTENSION.test(path) && !/(^|\/)SOURCES\.md$/.test(path));
}
