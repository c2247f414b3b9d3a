import type { Item, ItemBlock, Written } from './model.ts';
import { type Connection, nodesOf } from './pager.ts';

interface WrittenNode {
  id: string;
  url: string;
  body: string;
  author: { login: string; __typename?: string } | null;
  authorAssociation: string;
  createdAt: string;
  updatedAt: string;
}

export interface ReferenceNode {
  number: number;
  repository: { nameWithOwner: string };
}

interface ThreadNode {
  id: string;
  path: string;
  line: number | null;
  originalLine: number | null;
  isResolved: boolean;
  isOutdated: boolean;
  comments: Connection<WrittenNode>;
}

export interface ItemNode extends WrittenNode, ReferenceNode {
  __typename: 'Issue' | 'PullRequest';
  title: string;
  closedAt: string | null;
  labels: Connection<{ name: string }> | null;
  comments: Connection<WrittenNode>;
  issueState?: string;
  stateReason?: string | null;
  closedByPullRequestsReferences?: Connection<ReferenceNode> | null;
  timelineItems?: Pick<Connection<{ closer: { oid?: string } | null }>, 'nodes'>;
  pullState?: string;
  mergedAt?: string | null;
  baseRefName?: string;
  closingIssuesReferences?: Connection<ReferenceNode> | null;
  reviews?: Connection<WrittenNode & { state: string; submittedAt: string | null }> | null;
  reviewThreads?: Connection<ThreadNode>;
  commits?: Connection<{ commit: { oid: string; committedDate: string; message: string } }>;
}

export function itemOf(node: ItemNode): Item {
  const repo = node.repository.nameWithOwner;
  const numbersHere = (references: ItemNode['closingIssuesReferences']): number[] =>
    nodesOf(references)
      .filter(({ repository }) => repository.nameWithOwner === repo)
      .map(({ number }) => number);
  return {
    kind: node.__typename === 'Issue' ? 'issue' : 'pull',
    repo,
    number: node.number,
    id: node.id,
    url: node.url,
    title: node.title,
    state: (node.issueState ?? node.pullState ?? '').toLowerCase(),
    stateReason: (node.stateReason ?? '').toLowerCase(),
    author: node.author?.login ?? '',
    authorIsBot: node.author?.__typename === 'Bot',
    authorAssociation: node.authorAssociation,
    labels: nodesOf(node.labels).map(({ name }) => name),
    createdAt: node.createdAt,
    updatedAt: node.updatedAt,
    closedAt: node.closedAt ?? '',
    mergedAt: node.mergedAt ?? '',
    baseBranch: node.baseRefName ?? '',
    closedByPrs: numbersHere(node.closedByPullRequestsReferences),
    closerCommit: (node.closedAt && nodesOf(node.timelineItems)[0]?.closer?.oid) ?? '',
    closesIssues: numbersHere(node.closingIssuesReferences),
    blocks: [
      { kind: 'body', text: node.body },
      ...nodesOf(node.comments).map((comment) => commentBlock('comment', comment)),
      ...reviewBlocks(node),
      ...nodesOf(node.reviewThreads).flatMap(threadBlocks),
      ...commitBlocks(node),
    ],
  };
}

function writtenOf({ id, url, author, authorAssociation, body }: WrittenNode): Written & { text: string } {
  return { id, url, author: author?.login ?? '', association: authorAssociation, text: body };
}

function commentBlock(kind: 'comment' | 'thread-comment', node: WrittenNode): ItemBlock {
  return { kind, ...writtenOf(node), created: node.createdAt, updated: node.updatedAt };
}

/** A pending review is the token owner's unsent draft. */
function reviewBlocks({ reviews }: ItemNode): ItemBlock[] {
  return nodesOf(reviews)
    .filter(({ state }) => state !== 'PENDING')
    .map((review) => ({
      kind: 'review',
      ...writtenOf(review),
      state: review.state,
      submitted: review.submittedAt ?? '',
      updated: review.updatedAt,
    }));
}

function threadBlocks({ id, path, line, originalLine, isResolved, isOutdated, comments }: ThreadNode): ItemBlock[] {
  const sent = nodesOf<WrittenNode & { state?: string }>(comments).filter(({ state }) => state !== 'PENDING');
  if (sent.length === 0) return [];
  return [
    { kind: 'thread', id, path, line: line ?? originalLine ?? 0, resolved: isResolved, outdated: isOutdated, text: '' },
    ...sent.map((comment) => commentBlock('thread-comment', comment)),
  ];
}

function commitBlocks({ commits }: ItemNode): ItemBlock[] {
  return nodesOf(commits).map(({ commit }) => {
    const [headline = '', ...rest] = commit.message.split('\n');
    return { kind: 'commit', sha: commit.oid, committed: commit.committedDate, headline, text: rest.join('\n').trim() };
  });
}
