import { type ItemRef, itemName, repoFromName } from '../core/references.ts';
import type { GitHub } from './client.ts';
import { GitHubError } from './errors.ts';
import { issuePath } from './issue.ts';

/** An issue as another one lists it. It may be in another repository. */
export interface LinkedIssue {
  ref: ItemRef;
  title: string;
  open: boolean;
  /** Closed as not planned, or as a duplicate. */
  dropped: boolean;
}

interface RestIssue {
  number: number;
  repository_url: string;
  title: string;
  state: string;
  state_reason?: string | null;
}

/** In the parent's order. Undefined on a server without sub-issues. */
export function listChildren(github: GitHub, ref: ItemRef): Promise<LinkedIssue[] | undefined> {
  return listLinked(github, ref, 'sub_issues', `list the sub-issues of ${itemName(ref)}`);
}

/** Closed ones too. Undefined on a server without dependencies. */
export function listBlockers(github: GitHub, ref: ItemRef): Promise<LinkedIssue[] | undefined> {
  return listLinked(github, ref, 'dependencies/blocked_by', `list what blocks ${itemName(ref)}`);
}

async function listLinked(
  github: GitHub,
  ref: ItemRef,
  relation: string,
  action: string,
): Promise<LinkedIssue[] | undefined> {
  const route = `GET /repos/{owner}/{repo}/issues/{issue_number}/${relation}`;
  try {
    const issues = await github.read({ action, permission: 'issues: read' }, (api) =>
      api.paginate<RestIssue>(route, { ...issuePath(ref), per_page: 100 }),
    );
    return issues.map(({ number, repository_url, title, state, state_reason }) => ({
      ref: { repo: repoFromName(repository_url.split('/').slice(-2).join('/')) ?? ref.repo, number },
      title,
      open: state === 'open',
      dropped: state_reason === 'not_planned' || state_reason === 'duplicate',
    }));
  } catch (error) {
    if (error instanceof GitHubError && (error.status === 404 || error.status === 410)) return undefined;
    throw error;
  }
}
