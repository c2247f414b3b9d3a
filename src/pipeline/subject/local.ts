import { UserError } from '../../core/errors.ts';
import { quotePath } from '../../core/patch.ts';
import { type RepoRef, repoFromRemote } from '../../core/references.ts';
import type { Checkout } from '../../git/checkout.ts';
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
  for (const [name, url] of await checkout.remotes()) {
    const repo = repoFromRemote(url, services.host.serverUrl);
    if (repo) repos.set(name, repo);
  }
  return repos;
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
