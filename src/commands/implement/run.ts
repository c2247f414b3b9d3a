import { UserError } from '../../core/errors.ts';
import type { ItemRef } from '../../core/references.ts';
import { itemName } from '../../core/references.ts';
import type { EditingSetup } from '../../pipeline/change/editor.ts';
import { claimOnPull, type Lease, LeaseHeld, withLease } from '../../pipeline/lease.ts';
import type { Services } from '../../pipeline/services.ts';
import { type Assignment, isIssue, slugOf } from './assignment.ts';
import { capture } from './capture.ts';
import { fails, passChecks } from './checks.ts';
import { simplify, writeCode } from './code.ts';
import { followUp, listen } from './follow-up.ts';
import { type Job, openJob } from './job.ts';
import type { Ending, ImplementOptions, ImplementResult } from './options.ts';
import { obtainPlan } from './plan.ts';
import { conclude, finishedWork, settle } from './pull-request.ts';
import { reviewLoop } from './review.ts';
import { needsGitHub, readSituation } from './situation.ts';
import { attempt, lapseChecks, recordStop } from './stage.ts';
import type { Stage } from './state.ts';
import { Stop } from './stop.ts';
import { verify } from './verify.ts';

const MAX_RECHECKS = 3;
const POLISH = [
  ['simplify', simplify],
  ['verify', verify],
  ['review', reviewLoop],
] as const;

export function implementIssue(
  services: Services,
  setup: EditingSetup,
  ref: ItemRef,
  options: ImplementOptions,
): Promise<ImplementResult> {
  return implement(services, setup, ref, options) as Promise<ImplementResult>;
}

/** Takes an issue or a task to a draft pull request or a local branch, or goes on where an earlier run stopped. */
export function implement(
  services: Services,
  setup: EditingSetup,
  assignment: Assignment,
  options: ImplementOptions,
): Promise<Ending> {
  const { repo } = assignment;
  const run = (lease?: Lease): Promise<Ending> => work(services, setup, assignment, options, lease);
  if (!repo || !needsGitHub(assignment, options)) return run();
  const doing = `implementing ${isIssue(assignment) ? itemName(assignment) : 'this task'}`;
  return withLease(services, { repo, key: slugOf(assignment), doing }, run);
}

async function work(
  services: Services,
  setup: EditingSetup,
  assignment: Assignment,
  options: ImplementOptions,
  lease: Lease | undefined,
): Promise<Ending> {
  let job = undefined as Job | undefined;
  try {
    const situation = await readSituation(services, assignment, options);
    const finished = await finishedWork(services, situation, options);
    if (finished) return finished;
    const run = async (other?: Lease): Promise<Ending> => {
      const confirm = async (): Promise<void> => void (await Promise.all([lease?.confirm(), other?.confirm()]));
      job = await openJob(services, setup, situation, options, { confirm });
      return runStages(job);
    };
    return await (situation.pull ? withLease(services, claimOnPull(situation.pull.ref), run) : run());
  } catch (error) {
    services.signal.throwIfAborted();
    if (!(error instanceof UserError) || error instanceof LeaseHeld) throw error;
    error.message = services.secrets.redact(job ? await recordStop(job, error) : error.message);
    if (error instanceof Stop) return { state: error.state, reason: error.message };
    // It keeps its type, by which a caller knows whether another issue is worth trying.
    throw error;
  } finally {
    await job?.editor.close();
  }
}

async function runStages(job: Job): Promise<Ending> {
  job.plan = await obtainPlan(job);
  await writeCode(job);
  await followUp(job);
  if (!(await job.branch.hasCommits())) {
    await job.journal.save(job.progress, 'Nothing needed changing, so no pull request was opened.');
    return { state: 'no-changes' };
  }
  await lapseChecks(job);
  for (let rechecks = 0; ; ) {
    const isSound = await polish(job);
    const isFollowedUp = await followUp(job);
    await lapseChecks(job);
    if (isFollowedUp) continue;
    if (isSound && dueChecks(job).length === 0 && isDue(job, 'capture')) await attempt(job, 'capture', capture);
    // This may bring in what others have pushed.
    await settle(job);
    await lapseChecks(job);
    const isFailing = job.progress.checks?.results.some(fails);
    if (!isFailing && dueChecks(job).length > 0 && rechecks++ < MAX_RECHECKS) continue;
    job.progress.unchecked.push(...dueChecks(job));
    return conclude(job);
  }
}

function dueChecks(job: Job): ('verify' | 'review')[] {
  return (['verify', 'review'] as const).filter((stage) => isDue(job, stage));
}

/** Code that fails its own checks, or that the team has just asked to change, is not worth polishing. False then. */
async function polish(job: Job): Promise<boolean> {
  if (!(await passChecks(job))) return false;
  for (const [stage, run] of POLISH.filter(([stage]) => isDue(job, stage))) {
    if (await listen(job)) return false;
    await attempt(job, stage, run);
  }
  return passChecks(job);
}

function isDue({ stages, progress }: Job, stage: Stage): boolean {
  return stages.includes(stage) && !progress.done.includes(stage);
}
