import { setTimeout as sleep } from 'node:timers/promises';
import { Cron } from 'croner';
import { acquireLock } from '../../../cache/lock.ts';
import { BudgetError, BusyError, EngineError } from '../../../claude/errors.ts';
import { messageOf } from '../../../core/errors.ts';
import { parseItemRef } from '../../../core/references.ts';
import { GitHubError } from '../../../github/errors.ts';
import type { WikiContext } from '../context.ts';
import { describeIngested, ingest } from '../ingest.ts';
import { writeDailyDigest } from '../pages/daily-digest.ts';
import { dateOf } from '../pages/page-id.ts';
import type { Ending, Job, Queue } from './queue.ts';

const POLL_MS = 250;
const QUIET_MS = 100;
const MAX_YIELDS = 20;
const DISK_WAIT_MS = 5000;

/** Works the jobs one at a time until the signal aborts. Of several servers on one store, one does. */
export async function work(context: WikiContext, queue: Queue): Promise<void> {
  const { signal, log } = context.services;
  const wait = (ms: number): Promise<void> => sleep(ms, undefined, { signal }).catch(() => {});
  const onWait = (): void => log.info('Another server is working on this queue. This one takes over when it stops.');
  const release = await acquireLock(await context.store.local('worker'), { signal, onWait }).catch((error: unknown) => {
    if (!signal.aborted) throw error;
  });
  if (!release) return;
  queue.resume();
  while (!signal.aborted) {
    // Jobs share a thread with the acknowledgements, which GitHub is waiting for.
    for (let n = 0; n < MAX_YIELDS && Date.now() - queue.lastAddedAt < QUIET_MS; n++) await wait(QUIET_MS);
    try {
      const job = queue.next(Date.now());
      await (job ? attempt(context, queue, job) : wait(POLL_MS));
    } catch (error) {
      log.error(`Could not update the queue: ${messageOf(error)}`);
      await wait(DISK_WAIT_MS);
    }
  }
  await release();
}

async function attempt(context: WikiContext, queue: Queue, job: Job): Promise<void> {
  const { signal, log, secrets } = context.services;
  // We hold the lock, so a job that is still running was left by a server that died.
  if (job.state === 'running' && job.attempts >= MAX_ATTEMPTS)
    return queue.end(job.id, { state: 'failed', note: 'The server died during the last attempt at this job.' });
  queue.start(job.id);
  const calls: Job['calls'] = [];
  const onToolCall = (summary: string, failed: boolean): void => {
    calls.push({ summary: secrets.redact(summary), failed });
    queue.recordCalls(job.id, calls);
  };
  const ending = await perform({ ...context, onToolCall }, job).catch(
    (error: unknown): Ending =>
      signal.aborted
        ? { state: 'queued', attempts: job.attempts, note: 'The server stopped; the job runs when it is back.' }
        : endingAfter(error, job.attempts + 1, Date.now()),
  );
  queue.end(job.id, { ...ending, note: secrets.redact(ending.note) });
  const wentWell = ending.state === 'done' || ending.state === 'skipped';
  log[wentWell ? 'info' : 'warn'](`Job ${job.id} (${job.subject}) ${ending.state}: ${ending.note}`);
}

async function perform(context: WikiContext, { kind, subject }: Job): Promise<Ending> {
  if (kind === 'digest') {
    const written = await writeDailyDigest(context.store, subject, context.now);
    const note = written.map(({ id, note }) => `wrote ${id}: ${note}`).join('; ');
    return { state: 'done', note, pages: written.map(({ id }) => id) };
  }
  const ingested = await ingest(context, parseItemRef(subject, 'pull', context.services.host));
  return {
    state: ['not-merged', 'other-branch'].includes(ingested.outcome) ? 'skipped' : 'done',
    note: describeIngested(ingested).replace(`${ingested.pull}: `, ''),
    pages: ingested.pages.map(({ id }) => id),
  };
}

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
    const spent = "Today's --max-cost is spent. Work goes on at 00:00 UTC, or with a higher limit.";
    return { ...paused, note: spent, not_before: new Date(now).setUTCHours(24, 0, 0, 0) };
  }
  if (cause instanceof EngineError || cause instanceof BusyError || github?.status === 401 || github?.rateLimited)
    return { ...paused, note, not_before: now + PAUSE_MS };
  const wait = github && !github.outcomeUnknown ? undefined : BACKOFF_MS[attempts - 1];
  return wait === undefined ? { state: 'failed', note } : { state: 'queued', note, not_before: now + wait };
}

const HOUR = 7;
export const SCHEDULE = { name: 'daily-digest', cron: `0 ${HOUR} * * *`, timezone: 'UTC' };

/** Queues the digest that was last due, now and every day. One digest covers any downtime. Returns how to stop. */
export async function scheduleDigests({ store, services, now }: WikiContext, queue: Queue): Promise<() => void> {
  const queueDue = async (): Promise<void> => {
    const date = dateOf(new Date(now().getTime() - HOUR * 3_600_000));
    if (store.list('features').length > 0) await queue.add({ key: `digest:${date}`, kind: 'digest', subject: date });
  };
  await queueDue();
  const onError = (error: unknown): void => services.log.error(`Could not queue the digest: ${messageOf(error)}`);
  const cron = new Cron(SCHEDULE.cron, { timezone: SCHEDULE.timezone, catch: onError }, queueDue);
  return () => cron.stop();
}
