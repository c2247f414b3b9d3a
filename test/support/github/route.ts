import type { Answer } from '../http.ts';
import { ApiError } from './errors.ts';
import type { Account, Permission } from './model/accounts.ts';
import type { Repo } from './model/repo.ts';
import type { Site } from './model/site.ts';
import type { LoggedRequest } from './request.ts';

export interface Call {
  site: Site;
  request: LoggedRequest;
  params: Record<string, string>;
  query: Record<string, string>;
  body: LoggedRequest['body'];
  /** Set on every write. A read may be anonymous. */
  account: Account;
  /** Set on routes below `/repos/{owner}/{repo}`, once the caller is known to see it. */
  repo: Repo;
}

/** Keyed by method and path, exactly as GitHub's REST description spells them. */
export type Routes = Record<string, (call: Call) => Answer>;

export const ok = (body: unknown): Answer => ({ status: 200, body });

export const created = (body: unknown): Answer => ({ status: 201, body });

export function demand({ repo, account }: Pick<Call, 'repo' | 'account'>, permission: Permission): void {
  if (!repo.allows(account, permission)) throw new ApiError(403, `Must have ${permission} access to repository.`);
}

export function paginate<T>({ site, request, query }: Call, items: T[], shape: (item: T) => unknown): Answer {
  const size = Math.min(Number(query.per_page) || 30, 100);
  const page = Number(query.page) || 1;
  const last = Math.ceil(items.length / size);
  const pages = { ...(page < last && { next: page + 1, last }), ...(page > 1 && { prev: page - 1, first: 1 }) };
  const url = (number: number) =>
    `${site.apiUrl}${request.path}?${new URLSearchParams({ ...query, page: `${number}` })}`;
  const link = Object.entries(pages)
    .map(([rel, number]) => `<${url(number)}>; rel="${rel}"`)
    .join(', ');
  const body = items.slice((page - 1) * size, page * size).map((item) => shape(item));
  return { status: 200, headers: link ? { link } : {}, body };
}

/** Applies the `since`, `sort` and `direction` parameters. */
export function byTime<T extends { createdAt: string; updatedAt: string }>(
  items: T[],
  { since, sort, direction }: Call['query'],
): T[] {
  const key = sort === 'updated' ? 'updatedAt' : 'createdAt';
  const sorted = items
    .filter((item) => !since || Date.parse(item.updatedAt) >= Date.parse(since))
    .sort((a, b) => a[key].localeCompare(b[key]));
  return direction === 'desc' ? sorted.reverse() : sorted;
}

export function inState(item: { state: string }, { state = 'open' }: Call['query']): boolean {
  return state === 'all' || item.state === state;
}
