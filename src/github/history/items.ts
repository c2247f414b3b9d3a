import { type RepoRef, repoName } from '../../core/references.ts';
import type { GitHub } from '../client.ts';
import { allNodes } from '../paging.ts';
import { ITEM_PERMISSION } from './listing.ts';
import type { Item, ListedItem } from './model.ts';
import { type ItemNode, itemOf } from './nodes.ts';
import { type Connection, type Fit, nodesOf, Pager } from './pager.ts';
import { ITEMS, NESTED_FIELDS, type NestedField, nextPageQuery } from './queries.ts';

// At most about 75,000 nodes to a query, of the 500,000 that GitHub allows. Threads hold comments, so they cost most.
const BATCH = 50;
const pageSizes = (fit: Fit): Record<string, number> => ({ nested: fit(100), threads: fit(30) });

/** Yields whole items, a batch at a time. One that was deleted since it was listed is left out. */
export async function* fetchItems(github: GitHub, repo: RepoRef, listed: ListedItem[]): AsyncGenerator<Item[]> {
  const action = `read the issues and pull requests of ${repoName(repo)}`;
  const pager = new Pager(github, { action, permission: ITEM_PERMISSION });
  for (let start = 0; start < listed.length; ) {
    const batch = await pager.query<{ nodes: (ItemNode | null)[] }>(ITEMS, (fit) => ({
      ids: listed.slice(start, start + fit(BATCH)).map(({ id }) => id),
      ...pageSizes(fit),
    }));
    start += batch.nodes.length;
    const nodes = nodesOf(batch);
    for (const node of nodes) await complete(pager, node);
    yield nodes.map(itemOf);
  }
}

async function complete(pager: Pager, node: ItemNode): Promise<void> {
  for (const field of NESTED_FIELDS) await readToEnd(pager, node.__typename, node.id, field, node[field]);
  for (const thread of nodesOf(node.reviewThreads)) {
    await readToEnd(pager, 'PullRequestReviewThread', thread.id, 'comments', thread.comments);
  }
}

/** Appends the further pages of a node's list to the first. */
async function readToEnd(
  pager: Pager,
  type: string,
  id: string,
  field: NestedField,
  list: Connection<unknown> | null | undefined,
): Promise<void> {
  if (!list) return;
  list.nodes = await allNodes(async (after) => {
    const { node } = await pager.query<{ node: { page: Connection<unknown> } | null }>(
      nextPageQuery(type, field),
      (fit) => ({ id, after, ...pageSizes(fit) }),
    );
    return node?.page;
  }, list);
}
