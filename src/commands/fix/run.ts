import { once } from '../../core/once.ts';
import { type ItemRef, repoName } from '../../core/references.ts';
import { plural } from '../../core/text.ts';
import { ChecksReader } from '../../github/checks.ts';
import type { PullRequest } from '../../github/pulls.ts';
import { listRequiredChecks } from '../../github/required-checks.ts';
import { distinctChanges, type GuardedChange } from '../../pipeline/change/guarded.ts';
import { resolveEditingKnowledge } from '../../pipeline/change/knowledge.ts';
import { type Check, listChecks } from '../../pipeline/ci/checks.ts';
import { gatherEvidence } from '../../pipeline/ci/evidence.ts';
import { Expectations } from '../../pipeline/ci/expectations.ts';
import { infrastructureStop, type WaitStop, waitForChecks } from '../../pipeline/ci/wait.ts';
import type { Services } from '../../pipeline/services.ts';
import { EditablePull } from '../../pipeline/subject/editable-pull.ts';
import { confirm } from '../../terminal/confirm.ts';
import { Journal } from './journal.ts';
import type { FixOptions } from './options.ts';
import { type FixTools, type RepairStop, repair } from './repair.ts';
import { rerunner } from './rerun.ts';

export type FixResult = { state: 'green'; sha: string; guarded: GuardedChange[] } | WaitStop | RepairStop;

/** `requireWanted` is asked before each repair and each push. */
export async function fixPullRequest(
  services: Services,
  tools: FixTools,
  ref: ItemRef,
  options: FixOptions,
  requireWanted: () => Promise<void>,
): Promise<FixResult> {
  const target = await EditablePull.read(services, ref, false);
  target.onlyWhile(requireWanted);
  return target.alone({ answers: false }, () => repairUntilGreen(services, tools, target, options));
}

/** `guarded` is what the repairs did, those of earlier runs included. */
export async function repairUntilGreen(
  services: Services,
  tools: FixTools,
  target: EditablePull,
  options: FixOptions,
): Promise<FixResult> {
  const { pull } = target;
  const journal = await Journal.read(services, pull, { posts: !options.noFixComment });
  await journal.settle(pull.headSha);
  const github = await services.github();
  const reader = new ChecksReader(github, pull, services.log);
  const required = await listRequiredChecks(github, pull.repo, pull.baseBranch);
  const expectations = Expectations.of(reader, pull.baseBranch, required);
  const watched = { reader, expectations, isTip: (sha: string) => isTip(services, pull, sha) };
  const rerun = rerunner(services, reader, expectations);
  const prepare = once(async () => {
    await target.requirePush();
    return resolveEditingKnowledge(services, target.workspace, options, pull.repo);
  });
  for (let repairs = 0; ; ) {
    const ci = await waitForChecks(services, watched, options);
    if (ci.state !== 'green' && ci.state !== 'red') return ci;
    await journal.settle(ci.sha);
    if (ci.state === 'green')
      return { ...ci, guarded: distinctChanges(journal.delivered.flatMap(({ guarded }) => guarded)) };
    const all = await gatherEvidence(services, pull.repo, ci.failed);
    // Beside a real failure there is no need: the repair's push runs every job again.
    if (all.every(({ flaky }) => flaky) && (await rerun(ci.failed))) continue;
    const ended = await stopBeforeRepair(services, options, repairs++, ci.failed);
    if (ended) return ended;
    const sources = await prepare();
    const evidence = all.filter((one) => !one.infrastructure);
    if (evidence.length === 0) return infrastructureStop(ci.sha, ci.failed);
    await target.requireWanted();
    const stop = await repair({ ...tools, services, target, journal, options }, sources, ci.sha, evidence);
    if (stop && !(stop.flaky && (await rerun(ci.failed)))) return stop;
  }
}

async function stopBeforeRepair(
  { progress, streams, signal, secrets }: Services,
  { maxIterations, interactive }: FixOptions,
  repairs: number,
  failed: Check[],
): Promise<RepairStop | undefined> {
  const standing = `After ${plural(repairs, 'repair')}, these checks fail: ${listChecks(failed)}.`;
  if (repairs >= maxIterations) return { state: 'failed', reason: `${standing} Run again for more.` };
  if (!interactive || repairs === 0) return undefined;
  progress.stop();
  const goOn = await confirm(streams, `${secrets.redact(standing)} Try another?`, signal);
  return goOn ? undefined : { state: 'failed', reason: standing };
}

async function isTip(services: Services, { headRepo, headBranch }: PullRequest, sha: string): Promise<boolean> {
  if (!headRepo) return true;
  return (await (await services.githubClone(repoName(headRepo))).branchTip(headBranch)) === sha;
}
