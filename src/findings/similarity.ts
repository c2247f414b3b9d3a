import { once } from '../core/once.ts';
import type { Finding } from '../core/report.ts';

const FILLER = new Set(
  'the and that this with for not are was when then from into its but can will would which there their them they has have had does any all also because than only now new line code file change'.split(
    ' ',
  ),
);
const FILLER_SIGNS = '的 了 是 在 被 中 就 和 与 或 为 者 会 时 将 把 也 都 这 那 该 可以 通过 没有 导致 如果'.split(
  ' ',
);
/** Share of the shorter description's words that the other must have too. */
const SAME_DEFECT = 0.4;

/** Finds the words of scripts that put no space between them. */
const segmenter = once(() => new Intl.Segmenter('en', { granularity: 'word' }));

type Described = Pick<Finding, 'title' | 'problem' | 'pattern'>;

/** Whether two findings on the same lines describe one defect. Two defects can share a line, so place is not enough. */
export function describeSameDefect(a: Described, b: Described): boolean {
  if (a.pattern && a.pattern === b.pattern) return true;
  const wordsOfA = wordsOf(a);
  const wordsOfB = wordsOf(b);
  const shared = [...wordsOfA].filter((word) => wordsOfB.has(word)).length;
  return a.title === b.title || (shared > 0 && shared >= SAME_DEFECT * Math.min(wordsOfA.size, wordsOfB.size));
}

export function overlap(a: Finding, b: Finding): boolean {
  if (a.line === undefined || b.line === undefined || a.file !== b.file || a.side !== b.side) return false;
  return a.line <= (b.line_end ?? b.line) && b.line <= (a.line_end ?? a.line);
}

function wordsOf({ title, problem }: Described): Set<string> {
  const runs = `${title} ${problem}`.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const words = runs.flatMap((run) =>
    /\P{ASCII}/u.test(run) ? Array.from(segmenter().segment(run), ({ segment }) => segment) : run,
  );
  return new Set(words.flatMap(stemOf));
}

/** The first letters stand in for a stem: "injected" meets "injection". A short word is filler. */
function stemOf(word: string): string[] {
  if (/^[\p{sc=Han}\p{sc=Hangul}]/u.test(word)) return FILLER_SIGNS.includes(word) ? [] : [word.slice(0, 2)];
  return word.length < 3 || FILLER.has(word) ? [] : [word.slice(0, 5)];
}
