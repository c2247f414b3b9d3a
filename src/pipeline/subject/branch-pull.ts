import { UserError } from '../../core/errors.ts';
import { type ItemRef, itemName, type RepoRef, repoName, sameRepo } from '../../core/references.ts';
import type { Checkout } from '../../git/checkout.ts';
import { trackingOf } from '../../git/remotes.ts';
import { listOpenPullRequests, type OpenPull, type PullRequest } from '../../github/pulls.ts';
import { getLineage } from '../../github/repositories.ts';
import type { Services } from '../services.ts';
import { remoteRepos, repoAt, requireOrigin } from './local.ts';

/** A branch on GitHub that a pull request may come from. */
interface Head {
  repo: RepoRef;
  branch: string;
}

/** The open pull request of the current branch: the one it was checked out from, is pushed to, or tracks. */
export async function pullRequestOfBranch(services: Services, checkout: Checkout): Promise<ItemRef> {
  const branch = await checkout.branch();
  if (!branch) throw new UserError('HEAD is on no branch, so --local cannot find its pull request. Name it.');
  const [remotes, { upstream, pushRemote }] = await Promise.all([
    remoteRepos(services, checkout),
    trackingOf(checkout.git, branch),
  ]);
  const repoOf = async (remote: string | undefined): Promise<RepoRef | undefined> =>
    remote === undefined ? undefined : (remotes.get(remote) ?? repoAt(services, checkout, remote));
  const [tracked, pushedTo] = await Promise.all([repoOf(upstream?.remote), repoOf(pushRemote)]);
  const [, number, trackedBranch] = /^refs\/(?:pull\/(\d+)\/head|heads\/(.+))$/.exec(upstream?.ref ?? '') ?? [];
  if (tracked && number) return { repo: tracked, number: Number(number) };

  const own = pushedTo ?? (await requireOrigin(services, checkout));
  // A branch that was started from the main repository still tracks that after a push to a fork.
  const heads = unique([own, remotes.get('origin')]).map((repo) => ({ repo, branch }));
  if (tracked && trackedBranch && trackedBranch !== branch) heads.push({ repo: tracked, branch: trackedBranch });
  const bases = unique([remotes.get('upstream'), remotes.get('origin'), own, tracked]);
  const found =
    (await find(services, checkout, branch, heads, bases)) ??
    (await findByLineage(services, checkout, branch, heads, bases));
  if (found) return { repo: found.repo, number: found.number };
  throw new UserError(
    `The branch ${branch} has no open pull request in ${repoName(bases[0] ?? own)}. Open one, or review it as it is with --base <ref>.`,
  );
}

/** Whether a local branch is the pull request's under another name, and not one that builds on it. */
export async function follows(
  services: Services,
  checkout: Checkout,
  branch: string,
  pull: PullRequest,
): Promise<boolean> {
  const { upstream } = await trackingOf(checkout.git, branch);
  if (!upstream || branch === pull.baseBranch || (await checkout.commit(`refs/heads/${pull.headBranch}`))) return false;
  const tracked =
    (await remoteRepos(services, checkout)).get(upstream.remote) ?? (await repoAt(services, checkout, upstream.remote));
  const holder = { [`refs/heads/${pull.headBranch}`]: pull.headRepo, [`refs/pull/${pull.number}/head`]: pull.repo }[
    upstream.ref
  ];
  return tracked !== undefined && holder !== undefined && sameRepo(tracked, holder);
}

/** A remote may have a former name, and a fork's checkout may have no remote for its parent. */
async function findByLineage(
  services: Services,
  checkout: Checkout,
  branch: string,
  heads: Head[],
  tried: RepoRef[],
): Promise<OpenPull | undefined> {
  const github = await services.github();
  const known = await Promise.all(heads.map(({ repo }) => getLineage(github, repo)));
  const current = heads.map((head, index) => ({ ...head, repo: known[index]?.repo ?? head.repo }));
  const renamed = current.some(({ repo }) => !heads.some((head) => sameRepo(head.repo, repo)));
  const related = known.flatMap((lineage) => (lineage ? [...lineage.ancestors, lineage.repo] : []));
  const bases = unique([...related, ...tried]).filter((repo) => renamed || !tried.some((old) => sameRepo(old, repo)));
  return find(services, checkout, branch, current, bases);
}

async function find(
  services: Services,
  checkout: Checkout,
  branch: string,
  heads: Head[],
  bases: RepoRef[],
): Promise<OpenPull | undefined> {
  const github = await services.github();
  for (const base of bases) {
    const pulls: OpenPull[] = [];
    for (const head of heads)
      pulls.push(...(await listOpenPullRequests(github, base, `${head.repo.owner}:${head.branch}`)));
    if (pulls.length === 0) continue;
    const tip = await checkout.commit('HEAD');
    // Most branches that track the default branch were only started from it.
    const possible = pulls.filter(
      (pull) => pull.headBranch === branch || !pull.fromDefaultBranch || (pull.fromFork && pull.headSha === tip),
    );
    if (possible.length > 0) return choose(checkout, branch, tip, possible);
  }
  return undefined;
}

/** A guess could post to, or push to, someone else's pull request. */
async function choose(
  checkout: Checkout,
  branch: string,
  tip: string | undefined,
  pulls: OpenPull[],
): Promise<OpenPull> {
  const named = pulls.filter(({ headBranch }) => headBranch === branch);
  const contained = await Promise.all(named.map(({ headSha }) => checkout.contains(headSha)));
  const narrowings = [
    pulls,
    named.filter((_, index) => contained[index]),
    pulls.filter(({ headSha }) => headSha === tip),
  ];
  const [chosen] = narrowings.find(({ length }) => length === 1) ?? [];
  if (chosen) return chosen;
  throw new UserError(`The branch ${branch} may belong to ${pulls.map(itemName).join(' or ')}. Name the one you mean.`);
}

function unique(repos: (RepoRef | undefined)[]): RepoRef[] {
  const given = repos.filter((repo) => repo !== undefined);
  return given.filter((repo, index) => given.findIndex((other) => sameRepo(other, repo)) === index);
}
