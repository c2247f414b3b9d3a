import { type ItemRef, itemName, type RepoRef, repoName } from '../core/references.ts';
import type { GitHub } from './client.ts';
import { pathOf } from './comments.ts';

export interface MergeFacts extends ItemRef {
  url: string;
  title: string;
  body: string;
  labels: string[];
  baseBranch: string;
  defaultBranch: string;
  baseSha: string;
  headSha: string;
  /** Undefined unless it was merged. */
  mergedAt: string | undefined;
}

const permission = 'pull-requests: read';

export async function getMergeFacts(github: GitHub, ref: ItemRef): Promise<MergeFacts> {
  const { data } = await github.read({ action: `read the pull request ${itemName(ref)}`, permission }, (api) =>
    api.request('GET /repos/{owner}/{repo}/pulls/{pull_number}', { ...pathOf(ref.repo), pull_number: ref.number }),
  );
  return {
    repo: { owner: data.base.repo.owner.login, name: data.base.repo.name },
    number: data.number,
    url: data.html_url,
    title: data.title,
    body: data.body ?? '',
    labels: data.labels.map(({ name }) => name),
    baseBranch: data.base.ref,
    defaultBranch: data.base.repo.default_branch,
    baseSha: data.base.sha,
    headSha: data.head.sha,
    mergedAt: (data.merged && data.merged_at) || undefined,
  };
}

/** The numbers of the pull requests merged at `since` or later, in merge order. */
export async function listMergedSince(github: GitHub, repo: RepoRef, since: Date): Promise<number[]> {
  const isRecent = (time: string | null): boolean => time !== null && new Date(time) >= since;
  const query = { ...pathOf(repo), state: 'closed', sort: 'updated', direction: 'desc', per_page: 100 } as const;
  const pulls = await github.read({ action: `list the pull requests of ${repoName(repo)}`, permission }, (api) =>
    api.paginate('GET /repos/{owner}/{repo}/pulls', query, ({ data }, done) => {
      // GitHub cannot sort by merge time, but a merge is an update.
      if (!data.every(({ updated_at }) => isRecent(updated_at))) done();
      return data
        .filter(({ merged_at }) => isRecent(merged_at))
        .map(({ number, merged_at }) => ({ number, at: Date.parse(merged_at ?? '') }));
    }),
  );
  return [...new Set(pulls.sort((a, b) => a.at - b.at || a.number - b.number).map(({ number }) => number))];
}

/** The merged pull requests whose branches held a commit. */
export async function mergedPullsWith(
  github: GitHub,
  repo: RepoRef,
  commit_sha: string,
): Promise<{ headSha: string; mergeCommit: string }[]> {
  const { data } = await github.read({ action: `list the pull requests of ${repoName(repo)}`, permission }, (api) =>
    api.request('GET /repos/{owner}/{repo}/commits/{commit_sha}/pulls', { ...pathOf(repo), commit_sha }),
  );
  return data.flatMap(({ merged_at, head, merge_commit_sha: mergeCommit }) =>
    merged_at && mergeCommit ? { headSha: head.sha, mergeCommit } : [],
  );
}
