import { UserError } from '../../core/errors.ts';
import { once } from '../../core/once.ts';
import { parseRepoRef, type RepoRef, repoName, sameRepo } from '../../core/references.ts';
import { RemoteError } from '../../git/remote.ts';
import { emptyTree, Tree } from '../../git/tree.ts';
import { HOW_TO_SIGN_IN } from '../../github/token.ts';
import type { Services } from '../services.ts';
import { confirmDirtyTree, remoteRepos, requireCheckout, snapshotOf } from './local.ts';

export interface LocalOptions {
  local: boolean;
  force: boolean;
}

/** A whole repository at one moment: its default branch, or with `--local` the checkout as it is. */
export interface RepositorySubject {
  /** Undefined for a checkout with no GitHub remote. */
  repo: RepoRef | undefined;
  label: string;
  /** A commit, or the tree id of a checkout with uncommitted work. */
  head: string;
  /** Its part of a cache key. */
  key: { repo: string | undefined; head: string };
  /** What was left out of it. Never cached. */
  notices: string[];
  /** Fetches the files, which a cache hit never does. */
  open(): Promise<Tree>;
}

export async function repositorySubject(
  services: Services,
  named: string | RepoRef | undefined,
  options: LocalOptions,
): Promise<RepositorySubject> {
  const repo = typeof named === 'string' ? parseRepoRef(named, services.host.serverUrl) : named;
  if (options.local) return checkoutSubject(services, repo, options.force);
  if (!repo) throw new UserError('Name a repository, such as owner/repo, or pass --local for this checkout.');
  const clone = await services.githubClone(repoName(repo));
  const explain = (error: unknown): never => {
    if (!(error instanceof RemoteError)) throw error;
    const access = clone.remote.credentials
      ? "Check its name and the token's access."
      : `For a private one, ${HOW_TO_SIGN_IN}.`;
    throw new UserError(`The repository ${error.message}. ${error.fault === 'unreachable' ? 'Try again.' : access}`);
  };
  const head = await clone.resolve(undefined).catch(explain);
  if (!head) throw new UserError(`${repoName(repo)} is empty. Push a first commit.`);
  return subjectOf(repo, head, () => {
    services.progress.stage(`Fetching ${repoName(repo)}`);
    return clone.tree(head).catch(explain);
  });
}

async function checkoutSubject(
  services: Services,
  named: RepoRef | undefined,
  force: boolean,
): Promise<RepositorySubject> {
  const checkout = await requireCheckout(services, '--local');
  const remotes = await remoteRepos(services, checkout);
  if (named && remotes.size > 0 && ![...remotes.values()].some((remote) => sameRepo(remote, named))) {
    throw new UserError(`--local reads this checkout, and none of its remotes is ${repoName(named)}. Drop --local.`);
  }
  await confirmDirtyTree(services, checkout, { force, consequence: 'They are read as they are.' });
  const commit = (await checkout.isDirty()) ? undefined : await checkout.commit('HEAD');
  const { tree: head, notices } = commit ? { tree: commit, notices: [] } : await snapshotOf(services, checkout, 'all');
  if (!commit && head === (await emptyTree(checkout.git)))
    throw new UserError('This checkout is empty. Add some files.');
  const subject = subjectOf(named ?? remotes.get('origin'), head, async () => {
    await checkout.fetchMissing([head]);
    return new Tree(checkout.objects(), head);
  });
  return { ...subject, notices };
}

function subjectOf(repo: RepoRef | undefined, head: string, open: () => Promise<Tree>): RepositorySubject {
  const name = repo && repoName(repo);
  return {
    repo,
    label: name ?? 'this checkout',
    head,
    key: { repo: name?.toLowerCase(), head },
    notices: [],
    open: once(open),
  };
}
