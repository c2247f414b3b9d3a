import { UserError } from '../../core/errors.ts';
import { quotePath } from '../../core/patch.ts';
import { type RepoRef, repoFromRemote, repoName, sameRepo } from '../../core/references.ts';
import type { Checkout } from '../../git/checkout.ts';
import { remoteUrls, spellingsOf } from '../../git/remotes.ts';
import { getLineage } from '../../github/repositories.ts';
import { canPrompt, confirm } from '../../terminal/confirm.ts';
import type { Services } from '../services.ts';

export async function requireCheckout(services: Services, flag: string): Promise<Checkout> {
  const checkout = await services.checkout();
  if (!checkout) throw new UserError(`${flag} works in a git checkout, and ${services.cwd} is not in one.`);
  return checkout;
}

/** The GitHub repositories that the checkout's remotes name, by remote. */
export async function remoteRepos(services: Services, checkout: Checkout): Promise<Map<string, RepoRef>> {
  const repos = new Map<string, RepoRef>();
  for (const [name, url] of await remoteUrls(checkout.git)) {
    const repo = await repoAt(services, checkout, url);
    if (repo) repos.set(name, repo);
  }
  return repos;
}

/** The GitHub repository that a remote's URL leads to, through any rewrite or SSH alias. */
export async function repoAt({ env, host }: Services, { git }: Checkout, url: string): Promise<RepoRef | undefined> {
  for await (const spelling of spellingsOf(git, env, url)) {
    const repo = repoFromRemote(spelling, host.serverUrl);
    if (repo) return repo;
  }
  return undefined;
}

/** Whether a remote is one of these repositories, by its present name or a former one. */
export async function namesAny(services: Services, remotes: Map<string, RepoRef>, wanted: RepoRef[]): Promise<boolean> {
  const isWanted = (repo: RepoRef | undefined): boolean => wanted.some((one) => repo && sameRepo(repo, one));
  if ([...remotes.values()].some(isWanted)) return true;
  const github = await services.github();
  const lineages = await Promise.all([...remotes.values()].map((repo) => getLineage(github, repo)));
  return lineages.some((lineage) => isWanted(lineage?.repo));
}

export async function requireOrigin(services: Services, checkout: Checkout): Promise<RepoRef> {
  const origin = (await remoteRepos(services, checkout)).get('origin');
  if (origin) return origin;
  throw new UserError(`This checkout has no remote "origin" on ${services.host.serverUrl}. Name the repository.`);
}

/** `--local` on a dirty tree asks first. `consequence` says what becomes of the uncommitted work. */
export async function confirmDirtyTree(
  services: Services,
  checkout: Checkout,
  { force, consequence }: { force: boolean; consequence: string },
): Promise<void> {
  if (force || !(await checkout.isDirty())) return;
  const problem = `This checkout has uncommitted changes. ${consequence}`;
  if (!canPrompt(services.streams)) throw new UserError(`${problem} Commit or stash them, or pass --force.`);
  services.progress.stop();
  if (!(await confirm(services.streams, `${problem} Go on?`, services.signal))) throw new UserError('Cancelled.');
}

/** The checkout's files as a tree, and what a report must say about it. */
export async function snapshotOf(
  { log }: Services,
  checkout: Checkout,
  what: 'staged' | 'all',
): Promise<{ tree: string; notices: string[] }> {
  const { tree, withheld } = await checkout.snapshot(what);
  if (withheld.length === 0) return { tree, notices: [] };
  const notice = `Not read, as untracked files that may hold credentials: ${withheld.map(quotePath).join(', ')}. Add them to .gitignore, or \`git add\` one to have it read.`;
  log.warn(notice);
  return { tree, notices: [notice] };
}

/** One of its remotes must be the repository, or the fork. */
export async function checkoutOf(services: Services, repo: RepoRef, fork: RepoRef = repo): Promise<Checkout> {
  const checkout = await requireCheckout(services, '--local');
  if (await namesAny(services, await remoteRepos(services, checkout), [repo, fork])) return checkout;
  throw new UserError(`--local changes this checkout, and none of its remotes is ${repoName(repo)}. Drop --local.`);
}

export function confirmUncommitted(services: Services, checkout: Checkout, force: boolean): Promise<void> {
  const consequence = 'They stay as they are, and are no part of the work.';
  return confirmDirtyTree(services, checkout, { force, consequence });
}
