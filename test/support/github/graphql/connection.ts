import type { GraphQLResolveInfo } from 'graphql';
import { type Args, type Context, refusal } from './resolver.ts';

const cursorAt = (index: number): string => btoa(`cursor:${index}`);

function indexAt(cursor: string): number {
  const index = /^cursor:(\d+)$/.exec(Buffer.from(cursor, 'base64').toString())?.[1];
  if (!index) throw refusal('INVALID_CURSOR_ARGUMENTS', `\`${cursor}\` does not appear to be a valid cursor.`);
  return Number(index);
}

/** Makes a paginated field out of a list. */
export function connection<Source>(list: (source: Source, context: Context) => unknown[]) {
  return (source: Source, args: Args, context: Context, { fieldName }: GraphQLResolveInfo) => {
    const { first, last, after, before, ...filters } = args;
    const [filter] = Object.keys(filters);
    if (filter) throw new Error(`The fake GitHub does not support ${fieldName}(${filter})`);
    checkSize(first, last, fieldName);
    const all = list(source, context);
    let start = after ? indexAt(after) + 1 : 0;
    let end = before ? indexAt(before) : all.length;
    if (first != null) end = Math.min(end, start + first);
    if (last != null) start = Math.max(start, end - last);
    const edges = all.slice(start, end).map((node, index) => ({ node, cursor: cursorAt(start + index) }));
    // Only `totalCount` may be asked for without a page size.
    const bounded = (value: unknown) => () => {
      if ((first ?? last) != null) return value;
      const message = `You must provide a \`first\` or \`last\` value to properly paginate the \`${fieldName}\` connection.`;
      throw refusal('MISSING_PAGINATION_BOUNDARIES', message);
    };
    return {
      totalCount: all.length,
      edges: bounded(edges),
      nodes: bounded(edges.map(({ node }) => node)),
      pageInfo: {
        hasNextPage: end < all.length,
        hasPreviousPage: start > 0,
        startCursor: edges[0]?.cursor ?? null,
        endCursor: edges.at(-1)?.cursor ?? null,
      },
    };
  };
}

function checkSize(first: number | undefined, last: number | undefined, field: string): void {
  if (first != null && last != null) {
    throw refusal(
      'INVALID_PAGINATION',
      `Passing both \`first\` and \`last\` to paginate \`${field}\` is not supported.`,
    );
  }
  const size = first ?? last ?? 0;
  if (size > 100) {
    const message = `Requesting ${size} records on the \`${field}\` connection exceeds the limit of 100 records.`;
    throw refusal('EXCESSIVE_PAGINATION', message);
  }
}
