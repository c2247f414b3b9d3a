// The user's own checkout, which `--local` brings the work to.
import { UserError } from '../../core/errors.ts';
import { type RepoRef, repoName } from '../../core/references.ts';
import type { Checkout } from '../../git/checkout.ts';
import type { Services } from '../services.ts';
import { confirmDirtyTree, namesAny, remoteRepos, requireCheckout } from '../subject/local.ts';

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
