import { unmetRule } from '../model/merging.ts';
import type { Pull } from '../model/pull.ts';
import type { Repo } from '../model/repo.ts';
import { issueBasics } from './issue.ts';
import { repoShape } from './repo.ts';
import { links, userShape } from './user.ts';

const RELATIONS = ['self', 'html', 'issue', 'comments', 'commits', 'statuses', 'review_comments', 'review_comment'];

function branchShape(repo: Repo, ref: string, sha: string) {
  return {
    label: `${repo.owner.login}:${ref}`,
    ref,
    sha,
    user: userShape(repo.site, repo.owner),
    repo: repoShape(repo),
  };
}

export function pullShape(pull: Pull) {
  const url = `${pull.repo.apiUrl}/pulls/${pull.number}`;
  return {
    ...issueBasics(pull),
    ...links(url, 'diff patch commits review_comments review_comment statuses'),
    id: pull.pullId,
    node_id: pull.nodeId,
    url,
    issue_url: `${pull.repo.apiUrl}/issues/${pull.number}`,
    draft: pull.draft,
    head: branchShape(pull.headRepo, pull.head, pull.headSha),
    base: branchShape(pull.repo, pull.base, pull.baseSha),
    merged_at: pull.mergedAt,
    merge_commit_sha: pull.mergeSha,
    auto_merge: null,
    _links: Object.fromEntries(RELATIONS.map((name) => [name, { href: url }])),
  };
}

function mergeableState(pull: Pull, mergeable: boolean | null): string {
  if (!mergeable) return mergeable === null ? 'unknown' : 'dirty';
  if (pull.draft) return 'draft';
  return unmetRule(pull) ? 'blocked' : 'clean';
}

export function fullPullShape(pull: Pull) {
  const mergeable = pull.askMergeable();
  const { changedFiles, ...counts } = pull.size;
  return {
    ...pullShape(pull),
    ...counts,
    changed_files: changedFiles,
    comments: pull.comments.length,
    review_comments: pull.threads.flatMap((thread) => thread.commentsFor(undefined)).length,
    merged: pull.mergeSha !== null,
    merged_by: pull.mergeSha && userShape(pull.repo.site, pull.repo.site.maintainer),
    mergeable,
    mergeable_state: mergeableState(pull, mergeable),
    maintainer_can_modify: pull.maintainerCanModify,
  };
}
