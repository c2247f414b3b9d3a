// Whether a checkout's own settings may steer the review of a pull request. When unsure, they may not.
import { type RepoRef, sameRepo } from '../../core/references.ts';
import type { Checkout } from '../../git/checkout.ts';
import type { Git } from '../../git/git.ts';
import { remoteUrls } from '../../git/remotes.ts';
import type { PullRequest } from '../../github/pulls.ts';
import { getLineage } from '../../github/repositories.ts';
import type { Services } from '../services.ts';
import { remoteRepos } from './local.ts';

/**
 * Whether the checkout's files are the pull request's. `maybe` covers an earlier head under any branch name, and the
 * merge commit that Actions checks out with no history. `baseHistory` reads the base's commits.
 */
export async function holdsChange(
  services: Services,
  checkout: Checkout,
  pull: PullRequest,
  baseHistory: () => Promise<Git>,
): Promise<'yes' | 'maybe' | 'no'> {
  const [contained, remotes] = await Promise.all([checkout.contains(pull.headSha), remoteRepos(services, checkout)]);
  if (contained) return 'yes';
  if (!services.env.CI && (await isOnBase(checkout, pull, remotes))) return 'no';
  const targets = [pull.repo, ...(pull.headRepo ? [pull.headRepo] : [])];
  const isTarget = (repo: RepoRef): boolean => targets.some((target) => sameRepo(repo, target));
  if ([...remotes.values()].some(isTarget)) return 'maybe';
  const related = checkout.shallow
    ? await mayBeRelated(services, checkout, remotes, isTarget)
    : await sharesHistory(checkout, baseHistory);
  return related ? 'maybe' : 'no';
}

/** Whether every commit of HEAD has been merged. */
async function isOnBase(checkout: Checkout, pull: PullRequest, remotes: Map<string, RepoRef>): Promise<boolean> {
  const copies = [...remotes].filter(([, repo]) => sameRepo(repo, pull.repo));
  for (const base of [...copies.map(([name]) => `refs/remotes/${name}/${pull.baseBranch}`), pull.recordedBaseSha]) {
    if ((await checkout.git.optional(['merge-base', '--is-ancestor', 'HEAD', base])) !== undefined) return true;
  }
  return false;
}

/** History tells a mirror, a fork or a renamed repository from another project, whatever the remotes are called. */
async function sharesHistory(checkout: Checkout, baseHistory: () => Promise<Git>): Promise<boolean> {
  if (!(await checkout.commit('HEAD'))) return false;
  const roots = await checkout.git.text(['rev-list', '--max-parents=0', 'HEAD', '--']);
  const found = await (await baseHistory()).text(['cat-file', '--batch-check=%(objecttype)'], { input: `${roots}\n` });
  return found.split('\n').includes('commit');
}

/** Without history, it is another project only if GitHub says so of every remote. */
async function mayBeRelated(
  services: Services,
  checkout: Checkout,
  remotes: Map<string, RepoRef>,
  isTarget: (repo: RepoRef) => boolean,
): Promise<boolean> {
  const names = [...(await remoteUrls(checkout.git)).keys()];
  if (names.length === 0 || names.some((name) => !remotes.has(name))) return true;
  const github = await services.github();
  const lineages = await Promise.all([...remotes.values()].map((repo) => getLineage(github, repo)));
  return lineages.some((lineage) => !lineage || [lineage.repo, ...lineage.ancestors].some(isTarget));
}
