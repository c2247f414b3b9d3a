import { UserError } from '../../core/errors.ts';
import type { RepoRef } from '../../core/references.ts';
import { repoName } from '../../core/references.ts';
import { paragraphs } from '../../core/template.ts';
import { oneLine, stripControl, truncate } from '../../core/text.ts';
import { withoutDirectives } from '../../git/work/message.ts';
import { setIssueBody } from '../../github/issue.ts';
import { type BranchPull, createPullRequest } from '../../github/pull-writes.ts';
import { getPullRequest } from '../../github/pulls.ts';
import { writeOnce } from '../../github/write-once.ts';
import type { GuardedChange } from '../../pipeline/change/guarded.ts';
import { distinctChanges, guardedChanges } from '../../pipeline/change/guarded.ts';
import type { Services } from '../../pipeline/services.ts';
import { hasFooter } from '../../report/footer.ts';
import { areCurrent, fails, outcomeOf, runChecks } from './checks.ts';
import type { Job } from './job.ts';
import { newsOf, reread } from './news.ts';
import type { Ending, ImplementOptions } from './options.ts';
import { concernsOf, PULL_LABEL, pullBody } from './pull-body.ts';
import type { Situation } from './situation.ts';
import { guardedOf, type Progress, unresolvedOf } from './state.ts';

const MAX_SETTLING_ROUNDS = 3;

/** The finished work, unless the run that made it left some to do, or the team has said more since. */
export async function finishedWork(
  services: Services,
  situation: Situation,
  { recheck }: ImplementOptions,
): Promise<Ending | undefined> {
  const { pull, tip, github, checkout, branch } = situation;
  const state = situation.state?.branch === branch ? situation.state : undefined;
  const progress = state?.progress[0];
  const exists = github ? pull && tip : state && (await checkout?.commit(`refs/heads/${branch}`));
  if (!exists || state?.finished === false) return undefined;
  if (state && state.fingerprint !== situation.fingerprint) {
    services.log.info(`The issue has changed since ${pull?.url} was opened, so the work goes on.`);
    return undefined;
  }
  if (newsOf({ ...situation, ...(await reread(services, situation)) }, progress?.heard)) return undefined;
  if (recheck && github && tip) {
    await github.clone.fetch([tip]);
    if ((await github.clone.git.text(['rev-parse', `${tip}^{tree}`])) !== progress?.tree) return undefined;
  }
  services.print(pull ? `Already open: ${pull.url}\n` : `Already done, on your branch ${branch}.\n`);
  services.log.info(`To change it, run again ${pull ? 'after a new comment, or ' : ''}with --note.`);
  return endingOf(pull, progress);
}

/** A failing command still gets its draft, so that people can see the work, but the run fails. */
export async function conclude(job: Job): Promise<Ending> {
  const { services, progress, journal, editor, situation } = job;
  const guarded = distinctChanges([...guardedChanges(await editor.work.changes()), ...guardedOf(progress)]);
  const pull = situation.github && (await writePull(job, situation.github.repo, guarded));
  if (!pull) reportLocally(job, guarded);
  const failed = progress.checks?.results.filter(fails) ?? [];
  if (failed.length > 0) {
    const commands = failed.map((check) => `\`${oneLine(check.command)}\` exits with ${outcomeOf(check)}`).join(', ');
    throw new UserError(
      `The work is not done: ${commands}. ${pull ? `The draft ${pull.url} says so. ` : ''}Run again for another repair, or with --no-plan-reuse for a new plan.`,
    );
  }
  journal.state.finished = true;
  progress.tree = await job.branch.tree();
  await journal.save(progress, pull ? `The draft pull request is ${pull.url}` : 'The work is done.');
  await editor.unfinished.forgetAll();
  for (const line of unresolvedOf(progress)) services.log.warn(`Unresolved: ${oneLine(line)}`);
  if (progress.checks?.results.length === 0) services.log.warn('There were no verification commands, so none was run.');
  return endingOf(pull, progress);
}

function endingOf(pull: BranchPull | undefined, progress: Progress | undefined): Ending {
  if (!pull) return { state: 'local' };
  const facts = { tree: progress?.tree, guarded: guardedOf(progress), unresolved: unresolvedOf(progress) };
  return { state: 'opened', pull: pull.ref, ...facts };
}

/** There is no pull request to say it. */
function reportLocally({ services, progress, situation }: Job, guarded: GuardedChange[]): void {
  const checks = progress.checks?.results.map((check) => `exit ${outcomeOf(check)}: ${oneLine(check.command)}`) ?? [];
  services.print(
    `${stripControl(paragraphs(progress.summary, checks.join('\n')))}\n\nThe work is on your branch ${situation.branch}.\n`,
  );
  for (const { path, what } of guarded) services.log.warn(oneLine(`Check by hand: ${path} ${what}.`));
  for (const concern of concernsOf(progress)) services.log.warn(oneLine(concern));
}

/** Makes the tip on GitHub the commit that the commands ran on, whoever has pushed to it. */
export async function settle(job: Job): Promise<void> {
  for (let round = 0; ; round++) {
    await job.branch.publish();
    if (await areCurrent(job)) return;
    if (round === MAX_SETTLING_ROUNDS)
      throw new UserError(`Others keep pushing to ${job.situation.branch}. Run again later.`);
    await runChecks(job);
  }
}

async function writePull(job: Job, repo: RepoRef, guarded: GuardedChange[]): Promise<BranchPull> {
  const { services, situation, editor } = job;
  services.progress.stage('Opening the pull request');
  const github = await services.github();
  const { request, pull } = situation;
  const headSha = await editor.work.head();
  const body = pullBody(job, headSha, guarded);
  if (pull) {
    const lookUp = async (): Promise<true | undefined> =>
      (await getPullRequest(github, pull.ref)).body === body || undefined;
    // A description without our footer is a person's.
    if (hasFooter(pull.body, PULL_LABEL)) await writeOnce<unknown>(() => setIssueBody(github, pull.ref, body), lookUp);
    services.print(`Updated ${pull.url}\n`);
    return pull;
  }
  const title = truncate(withoutDirectives(services.secrets.redact(oneLine(request.title))), 240);
  const draft = { head: situation.branch, base: situation.base.name, title, body, draft: true };
  const ref = await createPullRequest(github, repo, draft);
  const url = `${services.host.serverUrl}/${repoName(ref.repo)}/pull/${ref.number}`;
  services.print(`Opened ${url}\n`);
  situation.pull = { ref, url, state: 'open', body, headSha };
  return situation.pull;
}
