import type { Finding } from '../core/report.ts';

const FILLER = new Set(
  'the and that this with for not are was when then from into its but can will would which there their them they has have had does any all also because than only now new line code file change'.split(
    ' ',
  ),
);
/** Share of the shorter description's words that the other must have too. */
const SAME_DEFECT = 0.4;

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
  const words = `${title} ${problem}`.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu) ?? [];
  // The first five letters stand in for a stem: "injected" meets "injection".
  return new Set(words.filter((word) => !FILLER.has(word)).map((word) => word.slice(0, 5)));
}
