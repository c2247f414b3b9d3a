import { type ItemRef, itemName } from '../core/references.ts';
import type { GitHub } from './client.ts';
import { pathOf } from './comments.ts';

export interface Comment {
  id: number;
  url: string;
  body: string;
  /** As REST spells it, so a bot ends in `[bot]`. Undefined for a deleted account. */
  author: string | undefined;
  /** Whether the token's account wrote it. Nothing in a body can tell. */
  ours: boolean;
}

export interface Conversation {
  headSha: string;
  /** Oldest first. */
  comments: Comment[];
}

export interface CommentNode {
  fullDatabaseId: string;
  url: string;
  body: string;
  author: { __typename: string; login: string } | null;
  viewerDidAuthor: boolean;
}

export interface Page<T> {
  nodes: T[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

export const COMMENT_FIELDS = 'fullDatabaseId url body author { __typename login } viewerDidAuthor';
export const PAGE_INFO = 'pageInfo { hasNextPage endCursor }';

const COMMENTS = `query($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) {
    headRefOid
    comments(first: 100, after: $after) { nodes { ${COMMENT_FIELDS} } ${PAGE_INFO} }
  } }
}`;

interface Answer {
  repository: { pullRequest: { headRefOid: string; comments: Page<CommentNode> } };
}

/** A pull request's own comments, without those on its lines. */
export async function readConversation(github: GitHub, pull: ItemRef): Promise<Conversation> {
  const purpose = { action: `read the comments on ${itemName(pull)}`, permission: 'pull-requests: read' };
  const ask = (after: string | null): Promise<Answer> =>
    github.read(purpose, (api) => api.graphql(COMMENTS, { ...pathOf(pull.repo), number: pull.number, after }));
  const { repository } = await ask(null);
  const { headRefOid, comments } = repository.pullRequest;
  const nodes = await allNodes(comments, async (after) => (await ask(after)).repository.pullRequest.comments);
  return { headSha: headRefOid, comments: nodes.map(commentOf) };
}

export async function allNodes<T>(first: Page<T>, next: (after: string | null) => Promise<Page<T>>): Promise<T[]> {
  const nodes = [...first.nodes];
  for (let page = first; page.pageInfo.hasNextPage; ) {
    page = await next(page.pageInfo.endCursor);
    nodes.push(...page.nodes);
  }
  return nodes;
}

export function commentOf({ fullDatabaseId, url, body, author, viewerDidAuthor }: CommentNode): Comment {
  // GitHub's editor saves CRLF.
  const text = body.replaceAll('\r\n', '\n');
  // GraphQL drops the suffix, and a person may hold the bare name.
  const login = author?.__typename === 'Bot' ? `${author.login}[bot]` : author?.login;
  return { id: Number(fullDatabaseId), url, body: text, author: login, ours: viewerDidAuthor };
}
