// Which threads to open and which to close.
import type { ChangedFile } from '../../../core/change.ts';
import type { Finding } from '../../../core/report.ts';
import { stands } from '../../../findings/verdict.ts';
import type { NewReview, Position } from '../../../github/reviews.ts';
import { renderInlineComment } from '../../../report/comment/inline.ts';
import type { Place } from './head-code.ts';
import { gapBetween } from './match.ts';
import { type OwnThread, placeOfThread } from './posted.ts';
import type { Entry, Reconciled } from './reconcile.ts';

export const MAX_THREADS_PER_RUN = 50;

/** For the shown findings that have no thread yet, in their order. */
export function inlineComments(
  shown: Finding[],
  entries: Map<string, Entry>,
  files: ChangedFile[],
): NewReview['comments'] {
  const byPath = new Map(files.map((file) => [file.path, file]));
  return shown.filter(stands).flatMap((finding) => {
    const entry = entries.get(finding.id);
    if (!entry || entry.carried || entry.threadUrl || entry.status === 'folded') return [];
    const position = positionOf(finding, byPath.get(finding.file));
    return position ? [{ ...position, body: renderInlineComment(finding, entry.tracked) }] : [];
  });
}

/** Ours, outdated and unanswered, with no finding still standing behind them or on their lines. */
export function outdatedThreads(threads: OwnThread[], { analysis, state }: Reconciled): OwnThread[] {
  const openKeys = new Set(state.open.map(({ key }) => key));
  const standing = analysis.findings.filter(stands);
  return threads
    .filter(({ outdated, resolved, comments }) => outdated && !resolved && comments.length === 1)
    .filter(({ tracked }) => !openKeys.has(tracked.key))
    .filter((thread) => !standing.some((finding) => gapBetween(finding, placeOfThread(thread)) === 0))
    .slice(0, MAX_THREADS_PER_RUN);
}

/** Where GitHub takes a comment on these lines: only if one hunk shows them all. */
export function positionOf(place: Place, file: ChangedFile | undefined): Position | undefined {
  const { line: first } = place;
  if (first === undefined || !file) return undefined;
  const last = place.line_end ?? first;
  const [side, number] = place.side === 'base' ? (['LEFT', 'baseLine'] as const) : (['RIGHT', 'headLine'] as const);
  const shown = file.hunks.some(({ lines }) =>
    [first, last].every((wanted) => lines.some((line) => line[number] === wanted)),
  );
  if (!shown) return undefined;
  return { path: file.path, line: last, side, ...(last > first && { start_line: first, start_side: side }) };
}
