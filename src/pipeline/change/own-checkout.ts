// The user's own checkout, which `--local` brings the work to.
import { UserError } from '../../core/errors.ts';
import { type RepoRef, repoName, sameRepo } from '../../core/references.ts';
import type { Checkout } from '../../git/checkout.ts';
import type { Services } from '../services.ts';
import { confirmDirtyTree, remoteRepos, requireCheckout } from '../subject/local.ts';

/** One of its remotes must be the repository, or the fork. */
export async function checkoutOf(services: Services, repo: RepoRef, fork: RepoRef = repo): Promise<Checkout> {
  const checkout = await requireCheckout(services, '--local');
  const remotes = [...(await remoteRepos(services, checkout)).values()];
  if (remotes.some((remote) => sameRepo(remote, repo) || sameRepo(remote, fork))) return checkout;
  throw new UserError(`--local changes this checkout, and none of its remotes is ${repoName(repo)}. Drop --local.`);
}

export function confirmUncommitted(services: Services, checkout: Checkout, force: boolean): Promise<void> {
  const consequence = 'They stay as they are, and are no part of the work.';
  return confirmDirtyTree(services, checkout, { force, consequence });
}
