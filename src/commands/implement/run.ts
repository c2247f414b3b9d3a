import { UserError } from '../../core/errors.ts';
import type { ItemRef } from '../../core/references.ts';
import type { EditingSetup } from '../../pipeline/change/editor.ts';
import type { Services } from '../../pipeline/services.ts';
import { capture } from './capture.ts';
import { passChecks } from './checks.ts';
import { simplify, writeCode } from './code.ts';
import { type Job, openJob } from './job.ts';
import type { ImplementOptions, ImplementResult } from './options.ts';
import { obtainPlan } from './plan.ts';
import { finishedPull, openPull } from './pull-request.ts';
import { reviewLoop } from './review.ts';
import { readSituation } from './situation.ts';
import { attempt, recordStop } from './stage.ts';
import { Stop } from './stop.ts';
import { verify } from './verify.ts';

/** Takes one issue to a draft pull request, or goes on where an earlier run stopped. */
export async function implementIssue(
  services: Services,
  setup: EditingSetup,
  ref: ItemRef,
  options: ImplementOptions,
): Promise<ImplementResult> {
  let job: Job | undefined;
  try {
    const situation = await readSituation(services, ref, options);
    const finished = await finishedPull(services, situation, options);
    if (finished) return finished;
    job = await openJob(services, setup, situation, options);
    return await runStages(job);
  } catch (error) {
    services.signal.throwIfAborted();
    if (!(error instanceof UserError)) throw error;
    error.message = services.secrets.redact(job ? await recordStop(job, error) : error.message);
    if (error instanceof Stop) return { state: error.state, reason: error.message };
    // It keeps its type, by which a caller knows whether another issue is worth trying.
    throw error;
  } finally {
    await job?.editor.close();
  }
}

async function runStages(job: Job): Promise<ImplementResult> {
  job.plan = await obtainPlan(job);
  await writeCode(job);
  if (!(await job.branch.hasCommits())) {
    await job.journal.save(job.progress, 'Nothing needed changing, so no pull request was opened.');
    return { state: 'no-changes' };
  }
  // Code that fails its own checks is not worth polishing.
  if (await passChecks(job)) {
    await attempt(job, 'simplify', simplify);
    await attempt(job, 'verify', verify);
    await attempt(job, 'review', reviewLoop);
    if (await passChecks(job)) await attempt(job, 'capture', capture);
  }
  return openPull(job);
}
