// Pages that no loader picks up, because of where they are or how they are named.
import { posix } from 'node:path';
import { isNear } from '../../../core/text.ts';
import { fieldKey } from '../../../knowledge/markdown.ts';
import { MARKDOWN_EXTENSION } from '../../../knowledge/page.ts';
import { isMeantForPatterns } from '../../../knowledge/patterns/load.ts';
import { error, type Problem, warning } from '../../../knowledge/patterns/problem.ts';
import { WIKI_PATTERNS } from '../folder.ts';
import type { Layout, Loaded } from './loaders.ts';

const MEMORY = 'memory';
const NAVIGATION = /^(README|SOURCES|Home|index|_Sidebar|_Footer)\.md$/i;

/** The folder that one of this name was meant to be. */
export function folderMeant(name: string): string | undefined {
  const key = fieldKey(name);
  if (isMeantForPatterns(name)) return WIKI_PATTERNS;
  return key === 'memories' || isNear(key, MEMORY) ? MEMORY : undefined;
}

export function placeProblems(layout: Layout, loaded: Loaded): Problem[] {
  const read = new Set([...loaded.inUse, ...loaded.memory.map(({ name }) => `${MEMORY}/${name}`)]);
  const named = new Set(loaded.problems.map(({ path }) => path));
  return [...loaded.texts].flatMap(([path, text]) => {
    const isPattern = loaded.parsed.has(path);
    if (named.has(path) || (read.has(path) && isPattern === loaded.inUse.has(path))) return [];
    if (NAVIGATION.test(posix.basename(path)) && !isPattern) return [];
    return placeProblem(layout, path, text, isPattern) ?? [];
  });
}

function placeProblem({ patterns, wiki }: Layout, path: string, text: string, isPattern: boolean): Problem | undefined {
  const [top = '', ...below] = path.split('/');
  const isMarkdown = MARKDOWN_EXTENSION.test(path);
  const rename = error(path, 1, 'it is never read, because of its name.', 'End the name in .md.');
  if (patterns !== WIKI_PATTERNS || top === patterns) {
    if (isPattern && path.endsWith('SOURCES.md')) return { ...rename, fix: 'Name it after the pattern.' };
    if (!isMarkdown && path !== patterns) return isPattern ? rename : undefined;
    // One that a namesake replaces is named in that one's error.
    if (isPattern) return undefined;
    return error(
      path,
      1,
      'it is ignored: it has no pattern title.',
      'Start it with "# Review Pattern: <name>", or move it out.',
    );
  }
  const meant = below.length > 0 ? folderMeant(top) : undefined;
  if (meant && meant !== top && (wiki ? isMarkdown : isPattern)) {
    return error(path, 1, `the folder ${top}/ is never read.`, `Rename it to ${meant}/.`);
  }
  if (isPattern) return error(path, 1, 'no review uses a pattern in this place.', `Move it to ${WIKI_PATTERNS}/.`);
  if (!wiki) return undefined;
  if (top !== MEMORY) {
    const hasSummary = isMarkdown && /^\*\*Summary(\*\*:|:\*\*)/im.test(text);
    return hasSummary
      ? warning(path, 1, 'it has a summary, but is not memory here.', `Move it to ${MEMORY}/.`)
      : undefined;
  }
  if (!isMarkdown) return rename;
  return text.trim() ? undefined : warning(path, 1, 'it is empty, and is ignored.', 'Write it, or delete it.');
}
