import { type ItemRef, type RepoRef, repoName } from '../core/references.ts';
import type { GitHub } from './client.ts';
import { pathOf } from './comments.ts';
import { GitHubError } from './errors.ts';
import { listOpenPullRequests } from './pulls.ts';

export interface NewPullRequest {
  /** A branch of the same repository. */
  head: string;
  base: string;
  title: string;
  body: string;
  draft: boolean;
}

export interface BranchPull {
  ref: ItemRef;
  url: string;
  state: 'open' | 'closed' | 'merged';
  body: string;
  /** It stays behind once the pull request has ended. */
  headSha: string;
}

/** The pull request from a branch of the same repository: the open one, or else the newest. */
export async function pullFromBranch(github: GitHub, repo: RepoRef, branch: string): Promise<BranchPull | undefined> {
  const purpose = { action: `list the pull requests of ${repoName(repo)}`, permission: 'pull-requests: read' };
  const { data } = await github.read(purpose, (api) =>
    api.request('GET /repos/{owner}/{repo}/pulls', { ...pathOf(repo), head: `${repo.owner}:${branch}`, state: 'all' }),
  );
  const pull = data.find(({ state }) => state === 'open') ?? data[0];
  if (!pull) return undefined;
  const ended = pull.merged_at ? 'merged' : 'closed';
  const state = pull.state === 'open' ? 'open' : ended;
  return {
    ref: { repo, number: pull.number },
    url: pull.html_url,
    state,
    body: pull.body ?? '',
    headSha: pull.head.sha,
  };
}

/** Opens a pull request, or returns the one that is open from that branch: after a lost answer or a race there is one. */
export async function createPullRequest(github: GitHub, repo: RepoRef, pull: NewPullRequest): Promise<ItemRef> {
  const purpose = {
    action: `open a pull request from ${pull.head} in ${repoName(repo)}`,
    permission: 'pull-requests: write',
  };
  try {
    const { data } = await github.write(purpose, (api) =>
      api.request('POST /repos/{owner}/{repo}/pulls', { owner: repo.owner, repo: repo.name, ...pull }),
    );
    return { repo, number: data.number };
  } catch (error) {
    if (!(error instanceof GitHubError) || !(error.outcomeUnknown || error.status === 422)) throw error;
    const [open] = await listOpenPullRequests(github, repo, `${repo.owner}:${pull.head}`);
    if (open) return open;
    throw error;
  }
}
