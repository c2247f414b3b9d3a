import { type ItemRef, itemName } from '../core/references.ts';
import type { GitHub } from './client.ts';
import { COMMENT_FIELDS, type Comment, type CommentNode, commentOf, pathOf } from './comments.ts';
import { GitHubError } from './errors.ts';
import { allNodes, PAGE_INFO, type Page } from './paging.ts';
import { writeOnce } from './write-once.ts';

export interface ReviewThread {
  id: string;
  path: string;
  side: 'LEFT' | 'RIGHT';
  /** At the head, or where it was written once it is outdated. Undefined on a whole file. */
  lines: { first: number; last: number } | undefined;
  outdated: boolean;
  /** The patch as it was, up to the commented line. */
  hunk: string;
  resolved: boolean;
  resolvedBy: string | undefined;
  /** Oldest first, without drafts. */
  comments: [ThreadComment, ...ThreadComment[]];
}

type ThreadComment = Comment & { createdAt?: string; updatedAt?: string };
type Comments = Page<
  CommentNode & { state: 'PENDING' | 'SUBMITTED'; diffHunk: string; createdAt: string; updatedAt: string }
>;

interface ThreadNode extends Record<'line' | 'startLine' | 'originalLine' | 'originalStartLine', number | null> {
  id: string;
  path: string;
  diffSide: ReviewThread['side'];
  isOutdated: boolean;
  isResolved: boolean;
  resolvedBy: { login: string } | null;
  comments: Comments;
}

const COMMENT_PAGE = `nodes { ${COMMENT_FIELDS} state diffHunk createdAt updatedAt } ${PAGE_INFO}`;

const THREADS = `query($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      nodes {
        id path diffSide line startLine originalLine originalStartLine isOutdated isResolved resolvedBy { login }
        comments(first: 20) { ${COMMENT_PAGE} }
      }
      ${PAGE_INFO}
    }
  } }
}`;

const REPLIES = `query($id: ID!, $after: String) {
  node(id: $id) { ... on PullRequestReviewThread { comments(first: 100, after: $after) { ${COMMENT_PAGE} } } }
}`;

const RESOLVE = 'mutation($id: ID!) { resolveReviewThread(input: { threadId: $id }) { thread { id } } }';

/** Every published thread, with all its replies. */
export async function readThreads(github: GitHub, pull: ItemRef): Promise<ReviewThread[]> {
  const purpose = { action: `read the review threads of ${itemName(pull)}`, permission: 'pull-requests: read' };
  const ask = <T>(query: string, variables: Record<string, unknown>): Promise<T> =>
    github.read(purpose, (api) => api.graphql<T>(query, variables));
  const page = async (after: string | null): Promise<Page<ThreadNode>> => {
    const variables = { ...pathOf(pull.repo), number: pull.number, after };
    const answer = await ask<{ repository: { pullRequest: { reviewThreads: Page<ThreadNode> } } }>(THREADS, variables);
    return answer.repository.pullRequest.reviewThreads;
  };
  const threads: ReviewThread[] = [];
  for (const node of await allNodes(page)) {
    const comments = await allNodes(
      async (after) => (await ask<{ node: { comments: Comments } }>(REPLIES, { id: node.id, after })).node.comments,
      node.comments,
    );
    const [first, ...replies] = comments
      .filter(({ state }) => state !== 'PENDING')
      .map((node) => ({ ...commentOf(node), createdAt: node.createdAt, updatedAt: node.updatedAt }));
    if (first) threads.push(threadOf(node, [first, ...replies]));
  }
  return threads;
}

function threadOf(node: ThreadNode, comments: ReviewThread['comments']): ReviewThread {
  const [first, last] = node.line === null ? [node.originalStartLine, node.originalLine] : [node.startLine, node.line];
  return {
    id: node.id,
    path: node.path,
    side: node.diffSide,
    lines: last === null ? undefined : { first: first ?? last, last },
    outdated: node.isOutdated,
    hunk: node.comments.nodes[0]?.diffHunk ?? '',
    resolved: node.isResolved,
    resolvedBy: node.resolvedBy?.login,
    comments,
  };
}

/** It is safe to repeat. */
export async function resolveThread(github: GitHub, pull: ItemRef, { id }: ReviewThread): Promise<void> {
  await github.read({ action: `resolve a thread on ${itemName(pull)}`, permission: 'contents: write' }, (api) =>
    api.graphql(RESOLVE, { id }),
  );
}

/** After an unknown outcome it looks for the same text in the thread, so the reply is never posted twice. */
export function replyToThread(github: GitHub, pull: ItemRef, thread: ReviewThread, body: string): Promise<Comment> {
  const purpose = { action: `reply to a thread on ${itemName(pull)}`, permission: 'pull-requests: write' };
  return writeOnce<Comment>(
    async () => {
      const { data } = await github.write(purpose, (api) =>
        api.request('POST /repos/{owner}/{repo}/pulls/{pull_number}/comments/{comment_id}/replies', {
          ...pathOf(pull.repo),
          pull_number: pull.number,
          // GitHub takes replies to a thread's first comment only.
          comment_id: thread.comments[0].id,
          body,
        }),
      );
      return { id: Number(data.id), url: data.html_url, body, author: data.user?.login, ours: true };
    },
    async () =>
      (await readThreads(github, pull))
        .find(({ id }) => id === thread.id)
        ?.comments.find((comment) => comment.ours && comment.body.trim() === body.trim()),
  );
}

/** False if the reply has been deleted. Setting a text is safe to repeat. */
export async function editReply(github: GitHub, pull: ItemRef, comment_id: number, body: string): Promise<boolean> {
  try {
    await github.read({ action: `update a reply on ${itemName(pull)}`, permission: 'pull-requests: write' }, (api) =>
      api.request('PATCH /repos/{owner}/{repo}/pulls/comments/{comment_id}', {
        ...pathOf(pull.repo),
        comment_id,
        body,
      }),
    );
    return true;
  } catch (error) {
    if (error instanceof GitHubError && error.status === 404) return false;
    throw error;
  }
}
