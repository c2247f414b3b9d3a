import { rm } from 'node:fs/promises';
import { modelId } from '../../claude/models.ts';
import { UserError } from '../../core/errors.ts';
import { once } from '../../core/once.ts';
import { itemName } from '../../core/references.ts';
import { plural, renderJson } from '../../core/text.ts';
import { checkOut, openEditors } from '../../pipeline/change/editor.ts';
import { resolveEditingKnowledge } from '../../pipeline/change/knowledge.ts';
import { resolveModels } from '../../pipeline/models.ts';
import type { Services } from '../../pipeline/services.ts';
import { EditablePull } from '../../pipeline/subject/editable-pull.ts';
import { pullRequestRef } from '../../pipeline/subject/pull-request.ts';
import type { Workspace } from '../../pipeline/workspace.ts';
import { announceBundle, bundleDirectory, postAnalysis, saveBundle } from './deliver.ts';
import { forgetResult, keepResult } from './earlier.ts';
import type { Job, RebaseOptions } from './job.ts';
import { type Plan, planRebase } from './plan.ts';
import { preview } from './preview.ts';
import { renderReport } from './report.ts';
import { rework } from './rework.ts';
import type { RebaseReport } from './schema.ts';

export async function runRebase(
  services: Services,
  written: string | undefined,
  local: boolean,
  optionsOf: (workspace: Workspace) => Promise<RebaseOptions>,
): Promise<void> {
  const editable = await EditablePull.read(services, await pullRequestRef(services, written, local), local);
  const options = await optionsOf(editable.workspace);
  const plan = await planRebase(services, editable.pull, options.onto);
  if (!plan.upToDate && (options.dryRun || options.printPrompt || options.printBarePrompt)) {
    return services.print(`${await preview(services, editable, plan, options)}\n`);
  }
  const report = untouched(plan);
  const run = (): Promise<UserError | undefined> => rebaseAndDeliver(services, editable, plan, options, report);
  const failure = plan.upToDate
    ? undefined
    : await (options.push ? editable.alone({ answers: Boolean(options.note) }, run) : run());
  services.print(options.format === 'json' ? renderJson(report) : `${renderReport(report)}\n`);
  if (failure) throw failure;
}

function untouched({ pull, onto, target, notices }: Plan): RebaseReport {
  return {
    pr: itemName(pull),
    onto,
    onto_sha: target.tip,
    previous_head_sha: pull.headSha,
    head_sha: pull.headSha,
    status: 'up-to-date',
    pushed: false,
    commits: [],
    conflicts: [],
    guarded_changes: [],
    blocked_hosts: [],
    notices: [...notices],
  };
}

async function rebaseAndDeliver(
  services: Services,
  editable: EditablePull,
  plan: Plan,
  options: RebaseOptions,
  report: RebaseReport,
): Promise<UserError | undefined> {
  const { pull, workspace } = editable;
  await editable.confirmLocal(options);
  await editable.requireWanted();
  if (options.push) await editable.requirePush();
  else if (!options.local) {
    services.log.warn(
      `Without --push or --local no branch changes: the result is saved as a git bundle in ${bundleDirectory(services)}.`,
    );
  }
  // Half a rebase is of no use on another machine.
  const start = { ...(await editable.start()), keeping: { name: `rebase ${itemName(pull)}` } };
  const work = await checkOut(services, start);
  const editor = once(async () => {
    const editors = await openEditors(services, options, await resolveModels(services, options, 'never'));
    const sources = await resolveEditingKnowledge(services, workspace, options, pull.repo);
    job.opened = await editors.open(start, sources, work);
    return job.opened;
  });
  const job: Job = { services, plan, options, report, work, editor };
  const failure = await rework(job);
  // Pushing the base's own tip would close the pull request.
  if (report.status === 'empty') return undefined;

  const bundle = await saveBundle(services, pull, work);
  await keepResult(job, bundle);
  await job.opened?.unfinished.forgetAll();
  const post = async (): Promise<void> => {
    if (report.summary === undefined || options.noAnalysisComment) return;
    await postAnalysis(services, pull, report, job.opened?.tier.model ?? modelId(options.claudeModel));
  };
  // Before the push too: after it the branch is up to date, and a second run would have no analysis to post.
  await post();
  const refusal = options.push && !failure ? (unmended(report) ?? (await push(editable, job))) : undefined;
  if (report.pushed) await post();
  else report.local_branch = await editable.land(job);
  if (report.pushed) await Promise.all([forgetResult(job), rm(bundle)]);
  else if (!report.local_branch) report.bundle = announceBundle(services, bundle, report.head_sha);
  if (!report.pushed && report.local_branch) {
    services.log.info(`The rebased commits are on your branch ${report.local_branch}, and are not pushed.`);
  }
  return failure ?? refusal;
}

/** The branch is not replaced by one that the analysis calls broken. */
function unmended({ commits, applied }: RebaseReport): UserError | undefined {
  const needed = commits
    .flatMap(({ adjustments }) => adjustments)
    .filter(({ confidence }) => confidence !== 'uncertain');
  if (applied || needed.length === 0) return undefined;
  return new UserError(
    `Nothing was pushed: the analysis asks for ${plural(needed.length, 'adjustment')}. Pass --apply-adjustments, or --no-analysis to push without one.`,
  );
}

async function push(editable: EditablePull, { work, report }: Job): Promise<UserError | undefined> {
  try {
    const { localBranch } = await editable.publish({ work }, { from: report.previous_head_sha, rewritten: true });
    report.local_branch = localBranch;
    report.pushed = true;
    return undefined;
  } catch (error) {
    if (error instanceof UserError) return error;
    throw error;
  }
}
