// Which threads to open and which to close.
import type { ChangedFile } from '../../../core/change.ts';
import type { Finding } from '../../../core/report.ts';
import { stands } from '../../../findings/verdict.ts';
import type { NewReview } from '../../../github/reviews.ts';
import { renderInlineComment } from '../../../report/comment/inline.ts';
import { gapBetween } from './match.ts';
import { positionOf } from './position.ts';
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
