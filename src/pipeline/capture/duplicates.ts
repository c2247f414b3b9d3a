import { posix } from 'node:path';
import { memoized } from '../../core/once.ts';
import { MARKDOWN_EXTENSION } from '../../knowledge/page.ts';
import { patternSection } from '../../knowledge/patterns/pattern.ts';
import { termsOf } from '../../knowledge/relevance.ts';
import { folded, urlOf } from '../write-back/names.ts';
import type { Known, KnownPage } from './known.ts';
import { slugOf } from './page.ts';

/** From this overlap on, two pages are one page reworded. docs/benchmarks.md has the measurements. */
export const SAME_CONTENT = 0.5;

/** What a new page would repeat, in words for the user. It catches copies; only the model can see a paraphrase. */
export function duplicateOf(page: KnownPage, { pages, wikiPaths }: Known): string | undefined {
  const taken = wikiPaths.find((path) => folded(path) === folded(page.id));
  if (taken) return `the wiki has ${taken}`;
  const sameKind = pages.filter(({ pattern }) => !pattern === !page.pattern);
  const namesake = sameKind.find((other) => slugsOf(other).some((slug) => slugsOf(page).includes(slug)));
  if (namesake) return `it is named like ${namesake.id}`;
  const twin = sameKind.find((other) => overlapOf(page, other) >= SAME_CONTENT);
  return twin && `it says what ${twin.id} says`;
}

export function sameBaseName(path: string, wikiPaths: string[]): string | undefined {
  return wikiPaths.find((other) => urlOf(other) === urlOf(path));
}

/** The words that both pages have, as a share of the words that either has. */
export function overlapOf(a: KnownPage, b: KnownPage): number {
  const [ours, theirs] = [wordsOf(a), wordsOf(b)];
  let shared = 0;
  for (const word of ours) if (theirs.has(word)) shared++;
  return shared === 0 ? 0 : shared / (ours.size + theirs.size - shared);
}

const slugsOf = memoized(({ id, title, pattern }: KnownPage): string[] =>
  [title, posix.basename(pattern?.path ?? id).replace(MARKDOWN_EXTENSION, '')].map(slugOf),
);

/** Examples and header lines are left out: they would dilute a long page, and make short ones look alike. */
const wordsOf = memoized(({ title, summary, text, pattern }: KnownPage): Set<string> => {
  const sections =
    pattern && ['What to check', 'Why it matters'].flatMap((name) => patternSection(pattern, name) ?? []);
  const body = pattern
    ? sections?.join('\n') || pattern.body
    : text.replace(/^(<!--.*|\*\*Evidence\*\*:.*|\*\*Summary\*\*:)/gm, '');
  return new Set(termsOf(`${title}\n${summary}`, body).words);
});
