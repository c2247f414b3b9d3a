import { UserError } from '../../core/errors.ts';
import { once } from '../../core/once.ts';
import { type ItemRef, itemName, parseItemRef, repoFromName, repoName } from '../../core/references.ts';
import type { Checkout } from '../../git/checkout.ts';
import type { Git } from '../../git/git.ts';
import { RemoteError } from '../../git/remote.ts';
import { Tree } from '../../git/tree.ts';
import { getPullRequest } from '../../github/pulls.ts';
import type { Services } from '../services.ts';
import { type TrustedBase, Workspace } from '../workspace.ts';
import { pullRequestOfBranch } from './branch-pull.ts';
import { remoteRepos, requireCheckout } from './local.ts';
import type { ChangeSubject } from './subject.ts';
import { holdsChange } from './trust.ts';

/** The pull request that a command was given; with `--local` and none, the current branch's. */
export async function pullRequestRef(
  services: Services,
  written: string | undefined,
  local: boolean,
): Promise<ItemRef> {
  const checkout = local ? await requireCheckout(services, '--local') : undefined;
  if (written === undefined) {
    if (checkout) return pullRequestOfBranch(services, checkout);
    throw new UserError("Name a pull request, such as owner/repo#123, or pass --local for the current branch's.");
  }
  const origin = checkout && (await remoteRepos(services, checkout)).get('origin');
  const defaultRepo = repoFromName(services.env.GITHUB_REPOSITORY ?? '') ?? origin;
  return parseItemRef(written, 'pull', { serverUrl: services.host.serverUrl, defaultRepo });
}

/** Reads the pull request with one API request. With `local`, objects come from the checkout when it has them. */
export async function pullRequestSubject(services: Services, ref: ItemRef, local: boolean): Promise<ChangeSubject> {
  const [pull, checkout] = await Promise.all([
    services.github().then((github) => getPullRequest(github, ref)),
    services.checkout(),
  ]);
  const clone = await services.githubClone(repoName(pull.repo));
  const baseTip = once(
    async () => (await clone.branchTip(pull.baseBranch).catch(explainAccess)) ?? pull.recordedBaseSha,
  );
  // Once merged, the head is part of the base's tip and would show no change against it.
  const comparedWith = async (): Promise<string> => (pull.state === 'open' ? baseTip() : pull.recordedBaseSha);

  const objectsFor = async (commits: string[], useCheckout: boolean): Promise<Git> => {
    if (checkout && useCheckout && (await hasAll(checkout, commits))) return checkout.objects();
    services.progress.stage(`Fetching ${repoName(pull.repo)}`);
    await clone.fetch(commits).catch(explainAccess);
    return clone.git;
  };
  const held =
    checkout && (await holdsChange(services, checkout, pull, async () => objectsFor([await baseTip()], false)));
  const warnUnread = (path: string): void =>
    services.log.warn(
      `${path} is read from ${pull.baseBranch}, not from this checkout, which may hold a version of ${itemName(pull)}.`,
    );
  const base: TrustedBase | undefined =
    checkout && held !== 'no'
      ? {
          checkout,
          name: pull.baseBranch,
          tree: once(async () => new Tree(await objectsFor([await baseTip()], true), await baseTip())),
          onDifference: held === 'maybe' ? warnUnread : undefined,
        }
      : undefined;

  return {
    label: itemName(pull),
    baseName: pull.baseBranch,
    repo: pull.repo,
    pull,
    workspace: new Workspace(services.cwd, base),
    facts: async () => ({
      pullRequest: itemName(pull),
      title: pull.title,
      body: pull.body,
      branch: pull.headBranch,
      head: pull.headSha,
      rules: await baseTip(),
      comparedWith: await comparedWith(),
    }),
    issues: async () => (await import('./linked-issues.ts')).readLinkedIssues(services, pull),
    open: once(async () => {
      const other = await comparedWith();
      // A shallow clone can give a wrong merge base, and a partial one would fetch its files on every run.
      const whole = local && !checkout?.shallow && !(await checkout?.promisor());
      const git = await objectsFor([pull.headSha, await baseTip(), other], whole);
      const mergeBase = await git.optional(['merge-base', other, pull.headSha]);
      if (!mergeBase) throw new UserError(`${itemName(pull)} has no commit in common with ${pull.baseBranch}.`);
      return { git, base: mergeBase };
    }),
  };
}

async function hasAll(checkout: Checkout, commits: string[]): Promise<boolean> {
  return (await Promise.all(commits.map((commit) => checkout.commit(commit)))).every(Boolean);
}

export function explainAccess(error: unknown): never {
  if (!(error instanceof RemoteError)) throw error;
  const fix = error.fault === 'unreachable' ? 'Try again.' : 'The token needs the permission "contents: read".';
  throw new UserError(`The repository ${error.message}. ${fix}`);
}
