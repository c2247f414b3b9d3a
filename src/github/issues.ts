import { type RepoRef, repoName } from '../core/references.ts';
import type { GitHub } from './client.ts';
import { pathOf } from './comments.ts';
import type { Purpose } from './errors.ts';

export interface IssueDraft {
  title: string;
  body: string;
}

export interface ListedItem {
  number: number;
  title: string;
  isPull: boolean;
  open: boolean;
  updatedAt: string;
}

export const ISSUES_PER_PAGE = 100;

const LIST_ROUTE = 'GET /repos/{owner}/{repo}/issues';
const NEWEST_FIRST = { state: 'all', sort: 'created', direction: 'desc', per_page: ISSUES_PER_PAGE } as const;

/** Issues and pull requests, open and closed, the last updated first. */
export function listUpdatedItems(github: GitHub, repo: RepoRef, since: Date | undefined): Promise<ListedItem[]> {
  const query = { ...NEWEST_FIRST, sort: 'updated', since: since?.toISOString().replace(/\.\d+/, '') } as const;
  return github.read(listing(repo), (api) =>
    api.paginate(LIST_ROUTE, { ...pathOf(repo), ...query }, ({ data }) =>
      data.map(({ number, title, state, pull_request, updated_at }) => ({
        number,
        title,
        isPull: Boolean(pull_request),
        open: state === 'open',
        updatedAt: updated_at,
      })),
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
