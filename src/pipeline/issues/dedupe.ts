import type { RepoRef } from '../../core/references.ts';
import { oneLine, truncate } from '../../core/text.ts';
import { GitHubError } from '../../github/errors.ts';
import type { CacheOptions } from '../result-cache.ts';
import type { Services } from '../services.ts';
import { issueTitles } from './titles.ts';

export interface IssueOptions {
  createIssues: boolean;
  noIssueDedupe: boolean;
}

export interface Deduplicated<T> {
  fresh: T[];
  existing: { item: T; number: number; open: boolean }[];
}

const MAX_TITLE_CHARACTERS = 256;

/** The title as GitHub will take it. */
export function issueTitle(text: string): string {
  return truncate(oneLine(text), MAX_TITLE_CHARACTERS);
}

/** Equal for titles that differ only in case, spacing or closing punctuation. */
export function titleKey(title: string): string {
  return issueTitle(title)
    .normalize()
    .toLowerCase()
    .replace(/(?<![.!?,;: ])[.!?,;: ]+$/, '');
}

/** Sorts out the items that are titled like an open or closed issue. */
async function dropExisting<T>(
  services: Services,
  repo: RepoRef,
  items: T[],
  titleOf: (item: T) => string,
  options: CacheOptions,
): Promise<Deduplicated<T>> {
  const result: Deduplicated<T> = { fresh: [], existing: [] };
  if (items.length === 0) return result;
  // Of several with one title, an open one is named, and of those the oldest.
  const issues = [...(await issueTitles(services, repo, options))]
    .map(([number, issue]) => ({ number, ...issue }))
    .sort((a, b) => Number(a.open) - Number(b.open) || b.number - a.number);
  const byTitle = new Map(issues.map(({ title, ...issue }) => [titleKey(title), issue]));
  for (const item of items) {
    const issue = byTitle.get(titleKey(titleOf(item)));
    if (issue) result.existing.push({ item, ...issue });
    else result.fresh.push(item);
  }
  return result;
}

/** `dropExisting` as the flags ask. A failed listing only warns, unless it could lead to a duplicate issue. */
export async function dropExistingAsAsked<T>(
  services: Services,
  repo: RepoRef | undefined,
  items: T[],
  titleOf: (item: T) => string,
  options: IssueOptions & CacheOptions,
): Promise<Deduplicated<T>> {
  const untouched = { fresh: items, existing: [] };
  if (!repo || options.noIssueDedupe) return untouched;
  return dropExisting(services, repo, items, titleOf, options).catch((error: unknown) => {
    if (options.createIssues || !(error instanceof GitHubError)) throw error;
    services.log.warn(`Some items may have an issue already. ${error.message}`);
    return untouched;
  });
}
