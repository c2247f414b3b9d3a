import { memoized } from '../../core/once.ts';
import type { Warn } from '../page.ts';
import { rankerOf, type Terms, termsOf } from '../relevance.ts';
import type { MemoryPage } from './load.ts';

const INDEX_BYTES = 64 * 1024;
const RELEVANT_PAGES = 20;

export function indexLine(page: MemoryPage): string {
  return `- ${page.name}: ${page.title}${page.summary ? ` | ${page.summary}` : ''}`;
}

/** The index in name order up to its budget, then the other pages that are most relevant to `focusText`. */
export function memoryForPrompt(pages: MemoryPage[], focusText: string, warn: Warn): string {
  const fitting = countFitting(pages);
  const lines = pages.slice(0, fitting).map(indexLine);
  const rest = pages.slice(fitting);
  if (rest.length === 0) return lines.join('\n');

  const relevant = new Set(rest.length > RELEVANT_PAGES ? mostRelevant(rest, focusText) : rest);
  lines.push(...rest.filter((page) => relevant.has(page)).map(indexLine));
  const unlisted = rest.length - relevant.size;
  if (unlisted > 0) {
    lines.push('', `Pages not listed: ${unlisted}`);
    warn(
      `the index of the wiki's memory/ is over 64 KB, so the prompt does not list ${unlisted} of ${pages.length} ` +
        'pages. Shorten titles and summaries, or remove pages.',
    );
  }
  return lines.join('\n');
}

function countFitting(pages: MemoryPage[]): number {
  let bytes = 0;
  for (const [index, page] of pages.entries()) {
    bytes += Buffer.byteLength(indexLine(page)) + 1;
    if (bytes > INDEX_BYTES) return index;
  }
  return pages.length;
}

function mostRelevant(pages: MemoryPage[], focusText: string): MemoryPage[] {
  return rankerOf(pages, pageTerms)(focusText).slice(0, RELEVANT_PAGES);
}

const pageTerms = memoized((page: MemoryPage): Terms => termsOf(indexLine(page), page.body));
