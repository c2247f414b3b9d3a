import type { FileSource } from '../../core/files.ts';
import { MARKDOWN_EXTENSION, type Page, readPages, type Warn } from '../../knowledge/page.ts';
import { patternPagesElsewhere } from '../../knowledge/patterns/load.ts';
import { parsePattern } from '../../knowledge/patterns/parse.ts';
import type { Pattern } from '../../knowledge/patterns/pattern.ts';

export interface PatternPage extends Page {
  pattern: Pattern;
}

/** Every page of a wiki that is a pattern, with its text. Unlike in a review, two with one name both stay. */
export async function readPatternPages(files: FileSource, warn: Warn): Promise<PatternPage[]> {
  const entries = await files.list('review_patterns');
  for (const { path, kind } of entries) {
    if (kind !== 'file') warn(`${path}: skipped: it is a ${kind}, which is not followed.`);
  }
  const candidates = entries.filter(({ path, kind }) => kind === 'file' && MARKDOWN_EXTENSION.test(path));
  const found: PatternPage[] = [];
  const pages = await readPages(files, candidates, (page, problem) => warn(`${page}: ${problem}`));
  for (const { path, text } of [...(await patternPagesElsewhere(files, 'review_patterns')), ...pages]) {
    const pattern = await parsePattern(text, { tier: 'wiki', path, origin: path }, warn);
    if (pattern) found.push({ path, text, pattern });
  }
  return found;
}
