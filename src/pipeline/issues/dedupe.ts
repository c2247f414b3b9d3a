import type { RepoRef } from '../../core/references.ts';
import { oneLine, truncate } from '../../core/text.ts';
import { GitHubError } from '../../github/errors.ts';
import { listIssues } from '../../github/issues.ts';
import type { Services } from '../services.ts';

export interface IssueOptions {
  createIssues: boolean;
  noIssueDedupe: boolean;
}

export interface Deduplicated<T> {
  fresh: T[];
  existing: { item: T; number: number }[];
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
export async function dropExisting<T>(
  services: Services,
  repo: RepoRef,
  items: T[],
  titleOf: (item: T) => string,
): Promise<Deduplicated<T>> {
  const result: Deduplicated<T> = { fresh: [], existing: [] };
  if (items.length === 0) return result;
  const issues = await listIssues(await services.github(), repo);
  const numbers = new Map(issues.map(({ title, number }) => [titleKey(title), number]));
  for (const item of items) {
    const number = numbers.get(titleKey(titleOf(item)));
    if (number === undefined) result.fresh.push(item);
    else result.existing.push({ item, number });
  }
  return result;
}

/** `dropExisting` as the flags ask. A failed listing only warns, unless it could lead to a duplicate issue. */
export async function dropExistingAsAsked<T>(
  services: Services,
  repo: RepoRef | undefined,
  items: T[],
  titleOf: (item: T) => string,
  { createIssues, noIssueDedupe }: IssueOptions,
): Promise<Deduplicated<T>> {
  const untouched = { fresh: items, existing: [] };
  if (!repo || noIssueDedupe) return untouched;
  return dropExisting(services, repo, items, titleOf).catch((error: unknown) => {
    if (createIssues || !(error instanceof GitHubError)) throw error;
    services.log.warn(`Some items may have an issue already. ${error.message}`);
    return untouched;
  });
}
