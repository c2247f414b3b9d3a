// The part of a rebase that happens in the checkout.
import { SessionError } from '../../claude/errors.ts';
import type { Tier } from '../../claude/models.ts';
import { UserError } from '../../core/errors.ts';
import type { RebaseReport } from '../../core/rebase-schema.ts';
import { oneLine, plural } from '../../core/text.ts';
import { GITHUB_CONTEXT_LINES, readChange } from '../../git/diff.ts';
import { type GuardedChange, guardedChanges } from '../../pipeline/change/guarded.ts';
import type { Editor } from '../../pipeline/change/workshop.ts';
import { analyze, applyAdjustments, unanalyzed } from './analysis.ts';
import { replay } from './conflicts.ts';
import type { RebaseOptions } from './options.ts';
import type { Plan } from './plan.ts';

/** Fills in the report. Returns the failure of a step after the rebase itself, whose commits are still worth keeping. */
export async function rework(
  editor: Editor,
  tier: Tier,
  plan: Plan,
  options: RebaseOptions,
  report: RebaseReport,
): Promise<UserError | undefined> {
  const { work } = editor;
  report.conflicts = await replay(editor, tier, plan, options.maxIterations);
  report.commits = (await work.commits()).map(unanalyzed);
  report.status = report.commits.length > 0 ? 'rebased' : 'empty';
  const dropped = plan.commits.length - report.commits.length;
  if (dropped > 0)
    report.notices.push(`Dropped: ${plural(dropped, 'commit')} with nothing left to change on ${plan.onto}.`);
  const skip = options.noAnalysis || report.status === 'empty';
  const failure = skip ? undefined : await check(editor, tier, plan, options, report);
  if (failure) report.notices.push(failure.message);
  report.head_sha = await work.head();
  report.blocked_hosts = editor.shell.blockedHosts();
  if (report.conflicts.length > 0 || report.applied) report.guarded_changes = await newlyGuarded(editor, plan);
  return failure;
}

async function check(
  editor: Editor,
  tier: Tier,
  plan: Plan,
  options: RebaseOptions,
  report: RebaseReport,
): Promise<UserError | undefined> {
  const { work } = editor;
  const rebased = await work.head();
  const giveUp = async (why: string): Promise<UserError> => {
    await work.discard(rebased);
    const step = report.summary === undefined ? 'The analysis' : 'Applying the adjustments';
    return new UserError(`${step} failed: ${oneLine(why)}`);
  };
  try {
    Object.assign(report, await analyze(editor, tier, plan));
    if (!options.applyAdjustments || report.commits.every(({ adjustments }) => adjustments.length === 0))
      return undefined;
    const { done, text } = await applyAdjustments(editor, tier, plan, report.commits);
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
async function newlyGuarded({ work }: Editor, { base, pull }: Plan): Promise<GuardedChange[]> {
  const before = await readChange(work.objects, base.fork, pull.headSha, GITHUB_CONTEXT_LINES);
  const known = new Set(guardedChanges(before).map((change) => JSON.stringify(change)));
  return guardedChanges(await work.changes()).filter((change) => !known.has(JSON.stringify(change)));
}
