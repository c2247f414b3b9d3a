export const PAGE_INFO = 'pageInfo { hasNextPage endCursor }';

/** One page of a GraphQL list. */
export interface Page<Node> {
  nodes: Node[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

/** Undefined for a list that is gone. */
type PageAfter<Node> = (cursor: string | null) => Promise<Page<Node> | null | undefined>;

/** Where the next page starts, or null after the last. */
export function nextCursor(page: Page<unknown> | null | undefined): string | null {
  return page?.pageInfo.hasNextPage ? page.pageInfo.endCursor : null;
}

/** A page is asked for only once the one before it has been read. `first` may have come with another query. */
export async function* eachNode<Node>(after: PageAfter<Node>, first?: Page<Node>): AsyncGenerator<Node> {
  for (let page = first ?? (await after(null)); page; ) {
    yield* page.nodes;
    const cursor = nextCursor(page);
    page = cursor ? await after(cursor) : undefined;
  }
}

export async function allNodes<Node>(after: PageAfter<Node>, first?: Page<Node>): Promise<Node[]> {
  const nodes: Node[] = [];
  for await (const node of eachNode(after, first)) nodes.push(node);
  return nodes;
}
