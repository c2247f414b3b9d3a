// The part of a rebase that happens in the checkout.
import { SessionError } from '../../claude/errors.ts';
import { UserError } from '../../core/errors.ts';
import { oneLine, plural } from '../../core/text.ts';
import { type GuardedChange, guardedBetween } from '../../pipeline/change/guarded.ts';
import { analyze, applyAdjustments, unanalyzed } from './analysis.ts';
import { replay } from './conflicts.ts';
import type { Job } from './job.ts';

/** Fills in the report. Returns the failure of a step after the rebase itself, whose commits are still worth keeping. */
export async function rework(job: Job): Promise<UserError | undefined> {
  const { work, plan, options, report } = job;
  report.conflicts = await replay(job);
  report.commits = (await work.commits()).map(unanalyzed);
  report.status = report.commits.length > 0 ? 'rebased' : 'empty';
  const dropped = plan.commits.length - report.commits.length;
  if (dropped > 0)
    report.notices.push(`Dropped: ${plural(dropped, 'commit')} with nothing left to change on ${plan.onto}.`);
  const skip = options.noAnalysis || report.status === 'empty';
  const failure = skip ? undefined : await check(job);
  if (failure) report.notices.push(failure.message);
  report.head_sha = await work.head();
  if (!skip || report.conflicts.length > 0) report.blocked_hosts = (await job.editor()).shell.blockedHosts();
  if (report.conflicts.length > 0 || report.applied) report.guarded_changes = await newlyGuarded(job);
  return failure;
}

async function check(job: Job): Promise<UserError | undefined> {
  const { work, plan, options, report } = job;
  const editor = await job.editor();
  const rebased = await work.head();
  const giveUp = async (why: string): Promise<UserError> => {
    await work.discard(rebased);
    const step = report.summary === undefined ? 'The analysis' : 'Applying the adjustments';
    return new UserError(`${step} failed: ${oneLine(why)}`);
  };
  try {
    Object.assign(report, await analyze(editor, plan));
    if (!options.applyAdjustments || report.commits.every(({ adjustments }) => adjustments.length === 0))
      return undefined;
    const { done, text } = await applyAdjustments(editor, plan, report.commits);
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
