import { type ItemRef, itemName, type RepoRef, repoName } from '../core/references.ts';
import type { GitHub } from './client.ts';

export interface PullRequest extends ItemRef {
  title: string;
  body: string;
  author: string;
  state: 'open' | 'closed' | 'merged';
  headSha: string;
  headBranch: string;
  /** Undefined when the fork was deleted. */
  headRepo: RepoRef | undefined;
  baseBranch: string;
  /** Where the base was when the pull request last changed; not its tip now. */
  recordedBaseSha: string;
}

const permission = 'pull-requests: read';

export async function getPullRequest(github: GitHub, ref: ItemRef): Promise<PullRequest> {
  const { data } = await github.read({ action: `read the pull request ${itemName(ref)}`, permission }, (api) =>
    api.request('GET /repos/{owner}/{repo}/pulls/{pull_number}', {
      owner: ref.repo.owner,
      repo: ref.repo.name,
      pull_number: ref.number,
    }),
  );
  return {
    // GitHub's spelling, so that another case or a former name shares the cache.
    repo: { owner: data.base.repo.owner.login, name: data.base.repo.name },
    number: data.number,
    title: data.title,
    body: data.body ?? '',
    author: data.user?.login ?? '',
    state: data.merged ? 'merged' : data.state,
    headSha: data.head.sha,
    headBranch: data.head.ref,
    headRepo: data.head.repo ? { owner: data.head.repo.owner.login, name: data.head.repo.name } : undefined,
    baseBranch: data.base.ref,
    recordedBaseSha: data.base.sha,
  };
}

export interface OpenPull extends ItemRef {
  headSha: string;
  headBranch: string;
  fromFork: boolean;
  fromDefaultBranch: boolean;
}

/** The open pull requests from `owner:branch`, one for each base. */
export async function listOpenPullRequests(github: GitHub, repo: RepoRef, head: string): Promise<OpenPull[]> {
  const { data } = await github.read({ action: `list the pull requests of ${repoName(repo)}`, permission }, (api) =>
    api.request('GET /repos/{owner}/{repo}/pulls', { owner: repo.owner, repo: repo.name, head, state: 'open' }),
  );
  return data.map(({ number, head, base }) => ({
    repo: { owner: base.repo.owner.login, name: base.repo.name },
    number,
    headSha: head.sha,
    headBranch: head.ref,
    fromFork: head.repo?.id !== base.repo.id,
    fromDefaultBranch: head.ref === head.repo?.default_branch,
  }));
}
