import { BudgetError, EngineError } from '../../../claude/errors.ts';
import { messageOf } from '../../../core/errors.ts';
import { GitHubError } from '../../../github/errors.ts';
import type { Ending } from './queue.ts';

const BACKOFF_MS = [2000, 15_000, 60_000, 300_000];
const PAUSE_MS = 15 * 60_000;
export const MAX_ATTEMPTS = BACKOFF_MS.length + 1;

/** What becomes of a job whose attempt number `attempts` threw. A fault that every job would meet pauses the queue. */
export function endingAfter(error: unknown, attempts: number, now: number): Ending {
  const note = messageOf(error);
  const cause = error instanceof Error && error.cause ? error.cause : error;
  const github = error instanceof GitHubError ? error : undefined;
  const paused = { state: 'paused', attempts: attempts - 1 } as const;
  if (cause instanceof BudgetError) {
    const spent = "Today's --max-cost is spent. Work goes on at 00:00 UTC, or after a restart.";
    return { ...paused, note: spent, not_before: new Date(now).setUTCHours(24, 0, 0, 0) };
  }
  if (cause instanceof EngineError || github?.status === 401 || github?.rateLimited)
    return { ...paused, note, not_before: now + PAUSE_MS };
  const wait = github && !github.outcomeUnknown ? undefined : BACKOFF_MS[attempts - 1];
  return wait === undefined ? { state: 'failed', note } : { state: 'queued', note, not_before: now + wait };
}
