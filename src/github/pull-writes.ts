import { type ItemRef, type RepoRef, repoName } from '../core/references.ts';
import type { GitHub } from './client.ts';
import { GitHubError } from './errors.ts';
import { findOpenPullRequest } from './pulls.ts';

export interface NewPullRequest {
  /** A branch of the same repository. */
  head: string;
  base: string;
  title: string;
  body: string;
  draft: boolean;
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
    const open = await findOpenPullRequest(github, repo, `${repo.owner}:${pull.head}`);
    if (open) return open;
    throw error;
  }
}
