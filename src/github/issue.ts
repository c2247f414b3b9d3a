import { UserError } from '../core/errors.ts';
import { type ItemRef, itemName, repoFromName } from '../core/references.ts';
import type { GitHub } from './client.ts';
import { pathOf } from './comments.ts';
import { GitHubError } from './errors.ts';

export interface Issue {
  ref: ItemRef;
  title: string;
  /** As GitHub holds it, which may be only its first part. */
  body: string;
  state: 'open' | 'closed';
  url: string;
  /** Undefined for a deleted account. */
  author: string | undefined;
  commentCount: number;
}

export interface IssueFamily {
  parent: Issue;
  /** The parent's other sub-issues, in its order. */
  siblings: Issue[];
}

interface RestIssue {
  number: number;
  repository_url: string;
  title: string;
  body?: string | null;
  state: string;
  html_url: string;
  user: { login: string } | null;
  comments: number;
}

export async function getIssue(github: GitHub, ref: ItemRef): Promise<Issue> {
  const { data } = await github.read({ action: `read ${itemName(ref)}`, permission: 'issues: read' }, (api) =>
    api.request('GET /repos/{owner}/{repo}/issues/{issue_number}', issuePath(ref)),
  );
  if (data.pull_request) throw new UserError(`${itemName(ref)} is a pull request, and this command needs an issue.`);
  const issue = issueOf(data, ref);
  // GitHub redirects a transferred issue, whose code is then in another repository too.
  if (issue.ref.number !== ref.number) {
    throw new UserError(`${itemName(ref)} was transferred. Name it as ${itemName(issue.ref)}.`);
  }
  return issue;
}

/** Undefined for an issue without a parent, and on a server without sub-issues. */
export async function getIssueFamily(github: GitHub, ref: ItemRef): Promise<IssueFamily | undefined> {
  const found = await github
    .read({ action: `read the parent of ${itemName(ref)}`, permission: 'issues: read' }, (api) =>
      api.request('GET /repos/{owner}/{repo}/issues/{issue_number}/parent', issuePath(ref)),
    )
    .catch(noneIfAbsent);
  if (!found) return undefined;
  const parent = issueOf(found.data, ref);
  const name = itemName(ref).toLowerCase();
  const children = await listSubIssues(github, parent.ref);
  return { parent, siblings: children.filter((child) => itemName(child.ref).toLowerCase() !== name) };
}

async function listSubIssues(github: GitHub, ref: ItemRef): Promise<Issue[]> {
  const children = await github
    .read({ action: `list the sub-issues of ${itemName(ref)}`, permission: 'issues: read' }, (api) =>
      api.paginate('GET /repos/{owner}/{repo}/issues/{issue_number}/sub_issues', { ...issuePath(ref), per_page: 100 }),
    )
    .catch(noneIfAbsent);
  return (children ?? []).map((child) => issueOf(child, ref));
}

export async function setIssueBody(github: GitHub, ref: ItemRef, body: string): Promise<void> {
  await github.write({ action: `update ${itemName(ref)}`, permission: 'issues: write' }, (api) =>
    api.request('PATCH /repos/{owner}/{repo}/issues/{issue_number}', { ...issuePath(ref), body }),
  );
}

/** The parameters that name an issue in a REST route. */
export function issuePath({ repo, number }: ItemRef): { owner: string; repo: string; issue_number: number } {
  return { ...pathOf(repo), issue_number: number };
}

function issueOf(data: RestIssue, asked: ItemRef): Issue {
  const repo = repoFromName(data.repository_url.split('/').slice(-2).join('/')) ?? asked.repo;
  return {
    ref: { repo, number: data.number },
    title: data.title,
    body: data.body ?? '',
    state: data.state === 'closed' ? 'closed' : 'open',
    url: data.html_url,
    author: data.user?.login,
    commentCount: data.comments,
  };
}

function noneIfAbsent(error: unknown): undefined {
  if (error instanceof GitHubError && (error.status === 404 || error.status === 410)) return undefined;
  throw error;
}
