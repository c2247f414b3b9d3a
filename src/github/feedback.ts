import { type RepoRef, repoName } from '../core/references.ts';
import type { GitHub } from './client.ts';
import { COMMENT_FIELDS, type Comment, type CommentNode, commentOf, pathOf } from './comments.ts';
import { allNodes, eachNode, PAGE_INFO, type Page } from './paging.ts';

export interface FeedbackThread {
  path: string;
  outdated: boolean;
  resolvedBy: string | undefined;
  opening: Comment;
  /** The patch up to the commented line. */
  hunk: string;
  replies: Comment[];
  /** Who gave the opening comment a thumbs down. */
  thumbsDown: string[];
}

export interface PullFeedback {
  number: number;
  open: boolean;
  headSha: string;
  /** The first few, which is where a review's summary is. */
  comments: Comment[];
  threads: FeedbackThread[];
}

export interface RecentPulls {
  /** An ISO 8601 day or time. Pull requests that were last updated before it are left out. */
  since: string | undefined;
  limit: number;
}

interface ThreadNode {
  path: string;
  isOutdated: boolean;
  resolvedBy: { login: string } | null;
  comments: { nodes: (CommentNode & { state: string })[] };
  opening: { nodes: { diffHunk: string; reactions: { nodes: { user: { login: string } | null }[] } }[] };
}

interface PullNode {
  number: number;
  state: string;
  updatedAt: string;
  headRefOid: string;
  comments: { nodes: CommentNode[] };
  reviewThreads: Page<ThreadNode>;
}

const PULLS_PER_REQUEST = 25;

// GitHub charges for each list that a query could return, so only a thread's first comment is asked for reactions.
const THREAD_PAGE = `nodes {
  path isOutdated resolvedBy { login }
  comments(first: 30) { nodes { ${COMMENT_FIELDS} state } }
  opening: comments(first: 1) { nodes { diffHunk reactions(content: THUMBS_DOWN, first: 50) { nodes { user { login } } } } }
} ${PAGE_INFO}`;

const PULLS = `query($owner: String!, $repo: String!, $first: Int!, $after: String) {
  repository(owner: $owner, name: $repo) {
    pullRequests(first: $first, after: $after, orderBy: { field: UPDATED_AT, direction: DESC }) {
      nodes {
        number state updatedAt headRefOid
        comments(first: 30) { nodes { ${COMMENT_FIELDS} } }
        reviewThreads(first: 30) { ${THREAD_PAGE} }
      }
      ${PAGE_INFO}
    }
  }
}`;

const MORE_THREADS = `query($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) { ${THREAD_PAGE} }
  } }
}`;

/** The most recently updated pull requests, with how people answered their review threads. */
export async function* readFeedback(
  github: GitHub,
  repo: RepoRef,
  { since, limit }: RecentPulls,
): AsyncGenerator<PullFeedback> {
  const purpose = { action: `read the review threads of ${repoName(repo)}`, permission: 'pull-requests: read' };
  const ask = async <T>(query: string, variables: Record<string, unknown>): Promise<T> =>
    (await github.read(purpose, (api) => api.graphql<{ repository: T }>(query, { ...pathOf(repo), ...variables })))
      .repository;
  // One that is updated during the run shifts the others, which then come twice.
  const seen = new Set<number>();
  const pulls = eachNode(async (after) => {
    const first = Math.min(PULLS_PER_REQUEST, limit - seen.size);
    return first > 0 ? (await ask<{ pullRequests: Page<PullNode> }>(PULLS, { first, after })).pullRequests : undefined;
  });
  for await (const { number, state, updatedAt, headRefOid, comments, reviewThreads } of pulls) {
    if (since !== undefined && updatedAt < since) return;
    if (seen.has(number)) continue;
    seen.add(number);
    const threads = await allNodes(
      async (after) =>
        (await ask<{ pullRequest: PullNode }>(MORE_THREADS, { number, after })).pullRequest.reviewThreads,
      reviewThreads,
    );
    yield {
      number,
      open: state === 'OPEN',
      headSha: headRefOid,
      comments: comments.nodes.map(commentOf),
      threads: threads.flatMap(threadOf),
    };
  }
}

function threadOf({ path, isOutdated, resolvedBy, comments, opening: first }: ThreadNode): FeedbackThread[] {
  const [opening, ...replies] = comments.nodes.filter(({ state }) => state !== 'PENDING').map(commentOf);
  const thumbsDown = first.nodes[0]?.reactions.nodes.flatMap(({ user }) => user?.login ?? []) ?? [];
  return opening
    ? [
        {
          path,
          outdated: isOutdated,
          resolvedBy: resolvedBy?.login,
          opening,
          hunk: first.nodes[0]?.diffHunk ?? '',
          replies,
          thumbsDown,
        },
      ]
    : [];
}
