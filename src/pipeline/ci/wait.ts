import { setTimeout as sleep } from 'node:timers/promises';
import { retry } from '../../core/retry.ts';
import { formatDuration } from '../../core/text.ts';
import { RemoteError } from '../../git/remote.ts';
import type { ChecksReader, PullHead } from '../../github/checks.ts';
import { GitHubError } from '../../github/errors.ts';
import type { Runtime } from '../services.ts';
import { type Check, checksOf, inState, listChecks } from './checks.ts';
import type { Expectations } from './expectations.ts';

/** In milliseconds. */
export interface WaitOptions {
  interval: number;
  /** How long a head may have no checks, or lack an expected one while nothing runs. */
  checksGrace: number;
  /** How long one wait may take. */
  checksTimeout: number;
}

export interface Watched {
  reader: Pick<ChecksReader, 'head' | 'checks'>;
  /** Whether git agrees. For a while after a push, the API still names the head before it. */
  isTip(sha: string): Promise<boolean>;
  expectations: Expectations;
}

export interface WaitStop {
  state: 'no-checks' | 'awaiting-approval' | 'infrastructure' | 'timed-out' | 'conflict' | 'closed';
  /** Sentences for the user, with the fix. */
  reason: string;
}

export type CiResult = { state: 'green'; sha: string } | { state: 'red'; sha: string; failed: Check[] } | WaitStop;

const MAX_FAILED_LOOKS = 5;
const MAX_SETTLE_MS = 30_000;

/** Follows the pull request's head until its checks have ended, and have stayed the same for one more look. */
export async function waitForChecks(
  { signal, progress, log }: Pick<Runtime, 'signal' | 'progress' | 'log'>,
  { reader, isTip, expectations }: Watched,
  { interval, checksGrace, checksTimeout }: WaitOptions,
): Promise<CiResult> {
  const deadline = Date.now() + checksTimeout;
  let watching = { sha: '', since: 0 };
  let previous: string | undefined;
  let announced = '';
  const patiently = <T>(ask: () => Promise<T>): Promise<T> => despiteOutage(ask, interval, signal);
  for (;;) {
    const head = await patiently(() => reader.head());
    if (!head.open) return { state: 'closed', reason: 'The pull request was closed or merged meanwhile.' };
    if (head.sha !== watching.sha) {
      watching = { sha: head.sha, since: Date.now() };
      progress.stage(`Waiting for the checks of ${head.sha.slice(0, 7)}`);
    }
    const checks = expectations.observe(checksOf(await patiently(() => reader.checks(head.sha))), checksGrace);
    const running = inState(checks, 'pending');
    const expected = expectations.owed(checks);
    progress.advance(checks.length - running.length, checks.length + expected.length);
    // One check may start only when another ends.
    if (running.length > 0) watching.since = Date.now();
    const graceOver = Date.now() >= Math.min(watching.since + checksGrace, deadline);
    const standing = resultOf(head, checks, expected, graceOver);
    const late = standing?.state === 'green' && !graceOver ? await expectations.likely(checks) : [];
    const result = late.length > 0 ? undefined : standing;
    const awaited = `${head.sha.slice(0, 7)} waits for ${listChecks([...running, ...expected, ...late]) || 'its first check'}.`;
    if (!result && awaited !== announced) log.info(awaited);
    announced = awaited;
    const look = result && JSON.stringify([head.sha, checks.map(({ name, result, run }) => [name, result, run?.id])]);
    const settled = look === previous;
    const isCurrent = (): Promise<boolean> => patiently(() => isTip(head.sha));
    if (result && settled && (await isCurrent())) return result;
    const left = deadline - Date.now();
    // A result that comes in at the deadline still gets its second look.
    if (left <= 0 && (!result || previous !== undefined)) {
      const failed = inState(checks, 'failed');
      if (failed.length > 0 && (await isCurrent())) return { state: 'red', sha: head.sha, failed };
      return timedOut(running, checksTimeout);
    }
    previous = look;
    await sleep(Math.min(interval, result ? MAX_SETTLE_MS : left), undefined, { signal });
  }
}

/** A wait can take hours, and a few bad minutes should not end it. */
function despiteOutage<T>(ask: () => Promise<T>, interval: number, signal: AbortSignal): Promise<T> {
  const mayPass = (error: unknown): boolean =>
    error instanceof GitHubError ? error.outcomeUnknown : error instanceof RemoteError && error.fault === 'unreachable';
  return retry(ask, {
    signal,
    waitAfter: (error, failures) => (mayPass(error) && failures < MAX_FAILED_LOOKS ? interval : undefined),
  });
}

/** Undefined while there is something to wait for. */
function resultOf(
  { sha, conflicts }: PullHead,
  checks: Check[],
  expected: Check[],
  graceOver: boolean,
): CiResult | undefined {
  if (inState(checks, 'pending').length > 0) return undefined;
  const commit = sha.slice(0, 7);
  const failed = inState(checks, 'failed');
  const approval = inState(checks, 'approval');
  const broken = inState(checks, 'broken');
  if (failed.length > 0) return { state: 'red', sha, failed };
  if (approval.length > 0) {
    const reason = `The checks of ${commit} wait for a person's approval: ${listChecks(approval)}. Approve them on GitHub, and run again.`;
    return { state: 'awaiting-approval', reason };
  }
  if (broken.length > 0) return infrastructureStop(sha, broken);
  if (conflicts) {
    const reason = `${commit} conflicts with the base branch, and GitHub runs no pull request workflow until that is resolved. Rebase it, and run again.`;
    return { state: 'conflict', reason };
  }
  if (inState(checks, 'passed').length > 0 && expected.length === 0) return { state: 'green', sha };
  return graceOver ? { state: 'no-checks', reason: whyUntested(commit, checks, expected) } : undefined;
}

function whyUntested(commit: string, checks: Check[], expected: Check[]): string {
  if (checks.length === 0) {
    return `No check has started for ${commit}. Either no CI covers it, or it was pushed with the Actions token, which starts none. If CI is only slow, raise --checks-grace.`;
  }
  if (expected.length > 0) {
    return `Checks that the base branch requires, or that failed before, have not started for ${commit}: ${listChecks(expected)}. See why, such as its being a draft. If they are only slow, raise --checks-grace.`;
  }
  return `Every check of ${commit} was skipped, so nothing has tested it. See why, such as its being a draft, and run again.`;
}

export function infrastructureStop(sha: string, checks: Check[]): WaitStop {
  const reason = `Checks of ${sha.slice(0, 7)} ended without judging the code: ${listChecks(checks)}. No edit can repair that. Re-run them, and run again.`;
  return { state: 'infrastructure', reason };
}

function timedOut(pending: Check[], limit: number): WaitStop {
  const what =
    pending.length > 0 ? `these still run: ${listChecks(pending)}` : 'the checks of the newest push are not in';
  const reason = `After ${formatDuration(limit)}, ${what}. Run again, or raise --checks-timeout.`;
  return { state: 'timed-out', reason };
}
