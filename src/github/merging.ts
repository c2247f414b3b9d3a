import { type ItemRef, itemName } from '../core/references.ts';
import type { GitHub } from './client.ts';
import { pathOf } from './comments.ts';
import type { Purpose } from './errors.ts';
import { writeOnce } from './write-once.ts';

export type MergeMethod = 'rebase' | 'squash' | 'merge';

export interface MergeStatus {
  ref: ItemRef;
  nodeId: string;
  state: 'open' | 'closed' | 'merged';
  draft: boolean;
  headSha: string;
  fromFork: boolean;
  baseBranch: string;
  defaultBranch: string;
  /** GitHub's `mergeable_state`, such as `clean`, `dirty`, `blocked` or `behind`; `unknown` while it is computed. */
  readiness: string;
  /** Only once it is merged. */
  mergeCommit: string | undefined;
}

export interface QueueStatus {
  /** Whether the base branch has a merge queue. */
  required: boolean;
  queued: boolean;
}

export async function getMergeStatus(github: GitHub, ref: ItemRef): Promise<MergeStatus> {
  const { data } = await github.read(reading(ref), (api) =>
    api.request('GET /repos/{owner}/{repo}/pulls/{pull_number}', pullPath(ref)),
  );
  return {
    ref,
    nodeId: data.node_id,
    state: data.merged ? 'merged' : data.state,
    draft: data.draft ?? false,
    headSha: data.head.sha,
    fromFork: data.head.repo?.id !== data.base.repo.id,
    baseBranch: data.base.ref,
    defaultBranch: data.base.repo.default_branch,
    readiness: data.mergeable === null ? 'unknown' : data.mergeable_state,
    mergeCommit: (data.merged && data.merge_commit_sha) || undefined,
  };
}

const QUEUE = `query ($owner: String!, $repo: String!, $pull_number: Int!) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $pull_number) { required: isMergeQueueEnabled queued: isInMergeQueue }
  }
}`;

export async function getQueueStatus(github: GitHub, ref: ItemRef): Promise<QueueStatus> {
  const { repository } = await github.read(reading(ref), (api) =>
    api.graphql<{ repository: { pullRequest: QueueStatus } }>(QUEUE, pullPath(ref)),
  );
  return repository.pullRequest;
}

const READY = `mutation ($id: ID!) {
  markPullRequestReadyForReview(input: { pullRequestId: $id }) { clientMutationId }
}`;

export async function markReady(github: GitHub, { ref, nodeId }: MergeStatus): Promise<void> {
  const purpose = { action: `mark ${itemName(ref)} as ready for review`, permission: 'pull-requests: write' };
  await writeOnce<unknown>(
    () => github.write(purpose, (api) => api.graphql(READY, { id: nodeId })),
    async () => !(await getMergeStatus(github, ref)).draft || undefined,
  );
}

/**
 * Merges `sha` and nothing else: GitHub answers 409 when the head is another commit. Unlike `merge-async`, this route
 * never takes along the pull requests below a stacked one. Resolves to the new commit of the base branch.
 */
export function mergeAt(github: GitHub, ref: ItemRef, sha: string, method: MergeMethod): Promise<string> {
  const merge = async (): Promise<string> => {
    const { data } = await github.write({ action: `merge ${itemName(ref)}`, permission: 'contents: write' }, (api) =>
      api.request('PUT /repos/{owner}/{repo}/pulls/{pull_number}/merge', {
        ...pullPath(ref),
        sha,
        merge_method: method,
      }),
    );
    return data.sha;
  };
  return writeOnce(merge, async () => (await getMergeStatus(github, ref)).mergeCommit);
}

const ENQUEUE = `mutation ($id: ID!, $sha: GitObjectID!) {
  enqueuePullRequest(input: { pullRequestId: $id, expectedHeadOid: $sha }) { clientMutationId }
}`;

export async function enqueueAt(github: GitHub, { ref, nodeId }: MergeStatus, sha: string): Promise<void> {
  const purpose = { action: `add ${itemName(ref)} to the merge queue`, permission: 'contents: write' };
  await writeOnce<unknown>(
    () => github.write(purpose, (api) => api.graphql(ENQUEUE, { id: nodeId, sha })),
    async () => (await getQueueStatus(github, ref)).queued || (await getMergeStatus(github, ref)).mergeCommit,
  );
}

function pullPath({ repo, number }: ItemRef): { owner: string; repo: string; pull_number: number } {
  return { ...pathOf(repo), pull_number: number };
}

function reading(ref: ItemRef): Purpose {
  return { action: `read the pull request ${itemName(ref)}`, permission: 'pull-requests: read' };
}
