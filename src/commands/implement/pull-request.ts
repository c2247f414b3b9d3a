import { UserError } from '../../core/errors.ts';
import { repoName } from '../../core/references.ts';
import { oneLine, truncate } from '../../core/text.ts';
import { withoutDirectives } from '../../git/work/message.ts';
import { setIssueBody } from '../../github/issue.ts';
import { type BranchPull, createPullRequest } from '../../github/pull-writes.ts';
import { getPullRequest } from '../../github/pulls.ts';
import { writeOnce } from '../../github/write-once.ts';
import { distinctChanges, guardedChanges } from '../../pipeline/change/guarded.ts';
import type { Services } from '../../pipeline/services.ts';
import { hasFooter } from '../../report/footer.ts';
import { areCurrent, fails, outcomeOf, runChecks } from './checks.ts';
import type { Job } from './job.ts';
import type { ImplementOptions, ImplementResult } from './options.ts';
import { fingerprintOf } from './plan-comment.ts';
import { PULL_LABEL, pullBody } from './pull-body.ts';
import type { Situation } from './situation.ts';
import { unresolvedOf } from './state.ts';

const MAX_SETTLING_ROUNDS = 3;

/** The open pull request, unless the run that opened it left work to do, or the issue has changed since. */
export async function finishedPull(
  services: Services,
  situation: Situation,
  { recheck }: ImplementOptions,
): Promise<ImplementResult | undefined> {
  const { pull, tip, issue, clone } = situation;
  const state = situation.state?.branch === situation.branch ? situation.state : undefined;
  if (!pull || !tip || state?.finished === false) return undefined;
  if (state && state.fingerprint !== fingerprintOf(issue)) {
    services.log.info(`The issue has changed since ${pull.url} was opened, so the work goes on.`);
    return undefined;
  }
  const progress = state?.progress[0];
  if (recheck) {
    await clone.fetch([tip]);
    if ((await clone.git.text(['rev-parse', `${tip}^{tree}`])) !== progress?.tree) return undefined;
  }
  services.print(`Already open: ${pull.url}\n`);
  return {
    state: 'opened',
    pull: pull.ref,
    tree: progress?.tree,
    guarded: progress?.guarded ?? [],
    unresolved: unresolvedOf(progress),
  };
}

/** A failing command still gets its draft, so that people can see the work, but the run fails. */
export async function openPull(job: Job): Promise<ImplementResult> {
  const { services, progress, journal, editor } = job;
  await settle(job);
  services.progress.stage('Opening the pull request');
  const guarded = distinctChanges([...guardedChanges(await editor.work.changes()), ...progress.guarded]);
  const pull = await writePull(job, pullBody(job, await editor.work.head(), guarded));
  services.print(`${job.situation.pull ? 'Updated' : 'Opened'} ${pull.url}\n`);
  job.situation.pull = pull;
  const failed = progress.checks?.results.filter(fails) ?? [];
  if (failed.length > 0) {
    const commands = failed.map((check) => `\`${oneLine(check.command)}\` exits with ${outcomeOf(check)}`).join(', ');
    throw new UserError(
      `The work is not done: ${commands}. The draft ${pull.url} says so. Run again for another repair, with --no-plan-reuse if the command itself is wrong.`,
    );
  }
  journal.state.finished = true;
  progress.tree = await job.branch.tree();
  await journal.save(progress, `The draft pull request is ${pull.url}`);
  const unresolved = unresolvedOf(progress);
  for (const line of unresolved) services.log.warn(`Unresolved: ${oneLine(line)}`);
  if (progress.checks?.results.length === 0) services.log.warn('There were no verification commands, so none was run.');
  return { state: 'opened', pull: pull.ref, tree: progress.tree, guarded: progress.guarded, unresolved };
}

/** Makes the tip on GitHub the commit that the commands ran on, whoever has pushed to it. */
async function settle(job: Job): Promise<void> {
  for (let round = 0; ; round++) {
    await job.branch.publish();
    if (await areCurrent(job)) return;
    if (round === MAX_SETTLING_ROUNDS)
      throw new UserError(`Others keep pushing to ${job.situation.branch}. Run again later.`);
    await runChecks(job);
  }
}

async function writePull({ services, situation, editor }: Job, body: string): Promise<BranchPull> {
  const github = await services.github();
  const { issue, pull } = situation;
  if (pull) {
    const lookUp = async (): Promise<true | undefined> =>
      (await getPullRequest(github, pull.ref)).body === body || undefined;
    // A description without our footer is a person's.
    if (hasFooter(pull.body, PULL_LABEL)) await writeOnce<unknown>(() => setIssueBody(github, pull.ref, body), lookUp);
    return pull;
  }
  const title = truncate(withoutDirectives(services.secrets.redact(oneLine(issue.title))), 240);
  const ref = await createPullRequest(github, issue.ref.repo, {
    head: situation.branch,
    base: situation.base.name,
    title,
    body,
    draft: true,
  });
  const url = `${services.host.serverUrl}/${repoName(ref.repo)}/pull/${ref.number}`;
  return { ref, url, state: 'open', body, headSha: await editor.work.head() };
}
