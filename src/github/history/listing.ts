import { type RepoRef, repoName } from '../../core/references.ts';
import type { GitHub } from '../client.ts';
import { nextCursor } from '../paging.ts';
import type { ItemKind, ListedItem } from './model.ts';
import { type Connection, nodesOf, Pager } from './pager.ts';
import { LISTING } from './queries.ts';

type Pages = Partial<Record<ItemKind, Connection<Omit<ListedItem, 'kind'>> & { totalCount: number }>>;

export const ITEM_PERMISSION = 'issues: read, pull-requests: read and contents: read';

export interface Listing {
  /** Everything updated at or after `since`, and the rest of the pages that hold those. */
  items: ListedItem[];
  /** The next listing's `since`: whatever changed while this one ran is no older. */
  newest: string | undefined;
  /** How many GitHub counted in the whole repository as the listing began. */
  total: number;
}

/** Lists issues and pull requests side by side, last updated first. */
export async function listItems(
  github: GitHub,
  repo: RepoRef,
  { since, onPage }: { since?: string; onPage?: (listed: number) => void } = {},
): Promise<Listing> {
  const action = `list the issues and pull requests of ${repoName(repo)}`;
  const pager = new Pager(github, { action, permission: ITEM_PERMISSION });
  const items = new Map<string, ListedItem>();
  const unfinished = new Map<ItemKind, string | null>([
    ['issue', null],
    ['pull', null],
  ]);
  let newest: string | undefined;
  let total: number | undefined;
  while (unfinished.size > 0) {
    const { repository } = await pager.query<{ repository: Pages }>(LISTING, (fit) => ({
      ...repo,
      size: fit(100),
      issue: unfinished.has('issue'),
      issueAfter: unfinished.get('issue'),
      pull: unfinished.has('pull'),
      pullAfter: unfinished.get('pull'),
    }));
    for (const kind of [...unfinished.keys()]) {
      const page = repository[kind];
      const nodes = nodesOf(page);
      for (const node of nodes) items.set(node.id, { kind, ...node });
      const passed = since !== undefined && nodes.some(({ updatedAt }) => Date.parse(updatedAt) < Date.parse(since));
      if (nextCursor(page) && !passed) unfinished.set(kind, nextCursor(page));
      else unfinished.delete(kind);
    }
    total ??= (repository.issue?.totalCount ?? 0) + (repository.pull?.totalCount ?? 0);
    newest ??= [...items.values()]
      .map(({ updatedAt }) => updatedAt)
      .sort()
      .at(-1);
    onPage?.(items.size);
  }
  return { items: [...items.values()], newest, total: total ?? 0 };
}
