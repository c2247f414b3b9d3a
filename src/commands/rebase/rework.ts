// The part of a rebase that happens in the checkout.
import { SessionError } from '../../claude/errors.ts';
import { UserError } from '../../core/errors.ts';
import { oneLine, plural } from '../../core/text.ts';
import { type GuardedChange, guardedBetween } from '../../pipeline/change/guarded.ts';
import { analyze, applyAdjustments, unanalyzed } from './analysis.ts';
import { replay } from './conflicts.ts';
import { takeUpResult } from './earlier.ts';
import type { Job } from './job.ts';

/** Fills in the report. Returns the failure of a step after the rebase itself, whose commits are still worth keeping. */
export async function rework(job: Job): Promise<UserError | undefined> {
  const { work, plan, options, report } = job;
  await work.import(plan.target.git, [plan.target.tip, plan.base.tip]);
  const earlier = await takeUpResult(job);
  report.conflicts = [...(earlier?.conflicts ?? []), ...(await replay(job, earlier?.onto_sha ?? plan.base.tip))];
  report.commits = (await work.commits()).map(unanalyzed);
  const isAnalyzed = earlier?.summary !== undefined && earlier.onto_sha === plan.target.tip && !options.noAnalysis;
  if (isAnalyzed)
    Object.assign(report, { commits: earlier.commits, summary: earlier.summary, applied: earlier.applied });
  report.status = report.commits.length > 0 ? 'rebased' : 'empty';
  const dropped = plan.commits.length - report.commits.length;
  if (dropped > 0)
    report.notices.push(`Dropped: ${plural(dropped, 'commit')} with nothing left to change on ${plan.onto}.`);
  const skip = options.noAnalysis || report.status === 'empty';
  const failure = skip ? undefined : await check(job);
  if (failure) report.notices.push(failure.message);
  report.head_sha = await work.head();
  report.blocked_hosts = [...new Set([...(earlier?.blocked_hosts ?? []), ...(job.opened?.shell.blockedHosts() ?? [])])];
  if (report.conflicts.length > 0 || report.applied || earlier) report.guarded_changes = await newlyGuarded(job);
  return failure;
}

async function check(job: Job): Promise<UserError | undefined> {
  const { work, plan, options, report } = job;
  const rebased = await work.head();
  const giveUp = async (why: string): Promise<UserError> => {
    await work.discard(rebased);
    const step = report.summary === undefined ? 'The analysis' : 'Applying the adjustments';
    return new UserError(`${step} failed: ${oneLine(why)}`);
  };
  try {
    if (report.summary === undefined) Object.assign(report, await analyze(await job.editor(), plan));
    if (
      !options.applyAdjustments ||
      report.applied ||
      report.commits.every(({ adjustments }) => adjustments.length === 0)
    )
      return undefined;
    const { done, text } = await applyAdjustments(await job.editor(), plan, report.commits);
    if (!done) return await giveUp(text);
    if ((await work.head()) === rebased) report.notices.push(text);
    else report.applied = text;
  } catch (error) {
    if (!(error instanceof SessionError)) throw error;
    return giveUp(error.message);
  }
  // Folding keeps the order of the commits, and what was not folded follows them.
  const analyzed = report.commits;
  report.commits = (await work.commits()).map((commit, index) => ({
    ...(analyzed[index] ?? unanalyzed(commit)),
    sha: commit.id,
  }));
  return undefined;
}

/** Those that the pull request did not have before. */
async function newlyGuarded({ work, plan: { base, pull } }: Job): Promise<GuardedChange[]> {
  const before = await guardedBetween(work.objects, base.fork, pull.headSha);
  const known = new Set(before.map((change) => JSON.stringify(change)));
  const now = await guardedBetween(work.objects, work.base, 'HEAD');
  return now.filter((change) => !known.has(JSON.stringify(change)));
}
