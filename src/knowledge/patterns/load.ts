import { posix } from 'node:path';
import type { FileEntry, FileSource } from '../../core/files.ts';
import { isNear } from '../../core/text.ts';
import { fieldKey } from '../markdown.ts';
import { MARKDOWN_EXTENSION, MAY_BE_PAGE, type Page, readPages, type Warn } from '../page.ts';
import { plainPattern } from './foreign.ts';
import { mayBePattern, parsePattern } from './parse.ts';
import { nameKey, type Pattern, type Tier } from './pattern.ts';

export interface PatternFolder {
  tier: Tier;
  /** Names the source in messages. */
  label: string;
  files: FileSource;
  /** A folder in `files` ('' is the root), or one file. */
  dir: string;
}

/** The `first` patterns and those of all folders, a later one replacing an earlier one of the same name. */
export async function loadPatterns(folders: PatternFolder[], warn: Warn, first: Pattern[] = []): Promise<Pattern[]> {
  const byName = new Map(first.map((pattern) => [nameKey(pattern.name), pattern]));
  for (const folder of folders) {
    for (const [key, pattern] of await loadFolder(folder, warn)) byName.set(key, pattern);
  }
  return [...byName.values()];
}

/** Patterns that `loadPatterns` never sees: with another extension, or in a misspelt folder beside this one. */
export async function reportStrayPatterns({ tier, label, files, dir }: PatternFolder, warn: Warn): Promise<void> {
  const parent = tier === 'source' ? dir : posix.dirname(dir).replace(/^\.$/, '');
  const remedyFor = (path: string): string | undefined => {
    if (dir === '' || path.startsWith(`${dir}/`))
      return MARKDOWN_EXTENSION.test(path) ? undefined : 'End the name in .md.';
    if (tier === 'wiki' && MARKDOWN_EXTENSION.test(path)) return undefined;
    const [folder = '', ...below] = posix.relative(parent, path).split('/');
    return below.length > 0 && isMeantForPatterns(folder) ? `Move it to ${dir}/.` : undefined;
  };
  const strays = (await files.list(parent)).filter(
    ({ path, kind }) => kind === 'file' && MAY_BE_PAGE.test(path) && remedyFor(path),
  );
  for (const { path, text } of await readPages(files, strays, () => {})) {
    if (!(await parsePattern(text, { tier, path, origin: path }, () => {}))) continue;
    warn(`${label}:${path}: this pattern is never read. ${remedyFor(path)}`);
  }
}

export function isMeantForPatterns(folder: string): boolean {
  return fieldKey(folder) === 'patterns' || isNear(fieldKey(folder), 'reviewpatterns');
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
  const pages = [
    ...(tier === 'wiki' && dir !== '' ? await patternPagesElsewhere(files, dir) : []),
    ...(await readPages(files, regular, report)),
  ];
  for (const { path, text } of pages) {
    const place = { tier, path, origin: originOf(path) };
    const plain =
      tier === 'source' && !/review[ -]pattern ?:|detection.hint/i.test(text) ? plainPattern(text, place) : undefined;
    // A collection has many rules with one title, and none is meant to replace another.
    if (plain && patterns.has(nameKey(plain.name))) plain.name += ` (${posix.parse(path).name})`;
    const pattern = plain ?? (await parsePattern(text, place, warn));
    if (!pattern) continue;
    const twin = patterns.get(nameKey(pattern.name));
    if (twin) report(path, `it replaces ${twin.path}, which is also named "${twin.name}". Rename one to keep both.`);
    patterns.set(nameKey(pattern.name), pattern);
  }
  return patterns;
}

/** A wiki's editor saves each page at the root. Other pages there are nobody's mistake, whatever they hold. */
export async function patternPagesElsewhere(files: FileSource, dir: string): Promise<Page[]> {
  const others = (await files.list('')).filter(
    ({ path, kind }) => kind === 'file' && MARKDOWN_EXTENSION.test(path) && !path.startsWith(`${dir}/`),
  );
  const titled: Page[] = [];
  for (const page of (await readPages(files, others, () => {})).filter(mayBePattern)) {
    if (await parsePattern(page.text, { tier: 'wiki', path: page.path, origin: page.path }, () => {}))
      titled.push(page);
  }
  return titled;
}

/** A link or a submodule without an extension may stand for a folder of patterns. */
function isCandidate({ path, kind }: FileEntry, dir: string): boolean {
  if (kind !== 'file' && MAY_BE_PAGE.test(path)) return true;
  return path === dir || (MARKDOWN_EXTENSION.test(path) && !/(^|\/)SOURCES\.md$/.test(path));
}
