import { type RepoRef, repoName } from '../core/references.ts';
import type { GitHub } from './client.ts';
import { pathOf } from './comments.ts';
import type { Purpose } from './errors.ts';

export interface IssueDraft {
  title: string;
  body: string;
}

export interface ListedIssue {
  number: number;
  title: string;
}

const LIST_ROUTE = 'GET /repos/{owner}/{repo}/issues';
const NEWEST_FIRST = { state: 'all', sort: 'created', direction: 'desc', per_page: 100 } as const;

/** Open and closed, newest first, without pull requests. */
export function listIssues(github: GitHub, repo: RepoRef): Promise<ListedIssue[]> {
  return github.read(listing(repo), (api) =>
    api.paginate(LIST_ROUTE, { ...pathOf(repo), ...NEWEST_FIRST }, ({ data }) =>
      data.filter((item) => !item.pull_request).map(({ number, title }) => ({ number, title })),
    ),
  );
}

/** The URL of a recent issue with exactly this text. */
export async function findRecentIssue(github: GitHub, repo: RepoRef, draft: IssueDraft): Promise<string | undefined> {
  const { data } = await github.read(listing(repo), (api) =>
    api.request(LIST_ROUTE, { ...pathOf(repo), ...NEWEST_FIRST }),
  );
  return data.find((item) => item.title === draft.title && item.body?.trim() === draft.body.trim())?.html_url;
}

/** Resolves to its URL. */
export async function createIssue(github: GitHub, repo: RepoRef, { title, body }: IssueDraft): Promise<string> {
  const purpose = { action: `open an issue in ${repoName(repo)}`, permission: 'issues: write' };
  const { data } = await github.write(purpose, (api) =>
    api.request('POST /repos/{owner}/{repo}/issues', { ...pathOf(repo), title, body }),
  );
  return data.html_url;
}

function listing(repo: RepoRef): Purpose {
  return { action: `list the issues of ${repoName(repo)}`, permission: 'issues: read' };
}
