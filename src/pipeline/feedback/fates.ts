// What became of the inline findings on one pull request.

import { UserError } from '../../core/errors.ts';
import { splitLines } from '../../core/patch.ts';
import { fingerprintOf } from '../../findings/fingerprint.ts';
import type { Comment } from '../../github/comments.ts';
import type { FeedbackThread, PullFeedback } from '../../github/feedback.ts';
import { readDataBlock } from '../../report/comment/data-block.ts';
import { readInlineComment } from '../../report/comment/inline.ts';
import type { StoredReview, Tracked } from '../../report/comment/state.ts';
import { isSummaryComment } from '../../report/comment/summary.ts';

export const FATES = ['changed', 'dismissed', 'thumbs_down', 'ignored', 'open'] as const;
export type Fate = (typeof FATES)[number];

export interface Outcome {
  pattern: string | undefined;
  pull: number;
  url: string;
  fate: Fate;
  /** What maintainers replied, if they rejected it. */
  reasons: { author: string; text: string }[];
  finding: Pick<Tracked, 'file' | 'title' | 'problem'>;
  /** The lines that a rule matched, if one did. */
  hit: string | undefined;
}

export type CanWrite = (login: string | undefined) => Promise<boolean>;

const ACTIONS_BOT = 'github-actions[bot]';

export function isRejection(fate: Fate): boolean {
  return fate === 'dismissed' || fate === 'thumbs_down';
}

export async function outcomesOf(pull: PullFeedback, canWrite: CanWrite): Promise<Outcome[]> {
  const isMaintainer: CanWrite = async (login) => !login?.endsWith('[bot]') && canWrite(login);
  const summaries = summariesOf(pull);
  const outcomes: Outcome[] = [];
  for (const thread of pull.threads) {
    const { body, author, ours, url } = thread.opening;
    const tracked = readInlineComment(body, { file: thread.path });
    if (!tracked || !(ours || author === ACTIONS_BOT || (await isMaintainer(author)))) continue;
    const summary = summaries.get(author);
    // `--resolve-outdated` closed it and the finding came back, so nobody has dismissed it.
    const returned = thread.resolvedBy === author && summary?.open.find(({ key }) => key === tracked.key)?.returned;
    const answered = returned ? { ...thread, resolvedBy: undefined } : thread;
    const fate = await fateOf(pull, answered, wasFixed(pull, thread, tracked, summary), isMaintainer);
    const reasons = isRejection(fate) ? await reasonsIn(thread.replies, isMaintainer) : [];
    const { file, title, problem } = tracked;
    outcomes.push({
      pattern: tracked.pattern,
      pull: pull.number,
      url,
      fate,
      reasons,
      finding: { file, title, problem },
      hit: hitIn(thread, tracked),
    });
  }
  return outcomes;
}

function hitIn({ hunk }: FeedbackThread, { passes, line = 1, line_end = line }: Tracked): string | undefined {
  const lines = splitLines(hunk).flatMap((text) => (/^[+ ]/.test(text) ? text.slice(1) : []));
  return (
    (passes.includes('rules') &&
      lines
        .slice(line - line_end - 1)
        .join('\n')
        .trim()) ||
    undefined
  );
}

async function fateOf(
  pull: PullFeedback,
  thread: FeedbackThread,
  fixed: boolean,
  isMaintainer: CanWrite,
): Promise<Fate> {
  for (const login of thread.thumbsDown) if (await isMaintainer(login)) return 'thumbs_down';
  // People also resolve what they have fixed.
  if (fixed) return 'changed';
  if (await isMaintainer(thread.resolvedBy)) return 'dismissed';
  return pull.open ? 'open' : 'ignored';
}

/**
 * A later review knows better than GitHub's "outdated": a fix may sit beside the lines, and an edit of the lines may
 * fix nothing.
 */
function wasFixed(pull: PullFeedback, thread: FeedbackThread, tracked: Tracked, summary?: StoredReview): boolean {
  // The Go tool's comments name no commit, which also ends here.
  if (!summary || summary.commit.startsWith(tracked.since)) return thread.outdated;
  if (!summary.open.some(({ key }) => key === tracked.key)) return true;
  return summary.commit !== pull.headSha && thread.outdated;
}

/** By author, so that a summary speaks only for the findings of its own account. */
function summariesOf({ comments }: PullFeedback): Map<string | undefined, StoredReview | undefined> {
  const summaries = comments.filter(({ author, body }) => author !== undefined && isSummaryComment(body));
  return new Map(summaries.map(({ author, body }) => [author, storedIn(body)]));
}

function storedIn(summary: string): StoredReview | undefined {
  try {
    return readDataBlock(summary, fingerprintOf);
  } catch (error) {
    // Anyone can post a summary of a later version, and that must not stop the run.
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

async function reasonsIn(replies: Comment[], isMaintainer: CanWrite): Promise<Outcome['reasons']> {
  const reasons: Outcome['reasons'] = [];
  for (const { author, body } of replies) {
    // Without what it quotes. A marker means that this tool wrote it with a maintainer's token.
    const text = body.replace(/^ {0,3}>.*$/gm, '').trim();
    if (author && text && !text.includes('<!-- planwerk-') && (await isMaintainer(author)))
      reasons.push({ author, text });
  }
  return reasons;
}
