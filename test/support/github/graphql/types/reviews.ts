import { type Review, type ReviewComment, ReviewThread } from '../../model/review.ts';
import { authored } from '../authored.ts';
import { connection } from '../connection.ts';
import { type Context, type Fields, refusal, resolved } from '../resolver.ts';
import { nodeOf } from './query.ts';

export const Commit: Fields<string> = { oid: (sha) => sha };

export const PullRequestReview: Fields<Review> = {
  ...authored,
  state: true,
  commit: true,
  submittedAt: ({ state, createdAt }) => (state === 'PENDING' ? null : createdAt),
  comments: connection((review) =>
    review.subject.threads.flatMap(({ comments }) => comments).filter((comment) => comment.review === review),
  ),
};

const place = {
  path: ({ original }: ReviewThread) => original.path,
  line: ({ current }: ReviewThread) => current?.line,
  startLine: ({ current }: ReviewThread) => current?.start_line,
  originalLine: ({ original }: ReviewThread) => original.line,
  originalStartLine: ({ original }: ReviewThread) => original.start_line,
  subjectType: ({ original }: ReviewThread) => (original.line ? 'LINE' : 'FILE'),
};

export const PullRequestReviewComment: Fields<ReviewComment> = {
  ...authored,
  ...Object.fromEntries(
    Object.entries(place).map(([name, read]) => [name, ({ thread }: ReviewComment) => read(thread)]),
  ),
  replyTo: true,
  state: ({ review }) => (review.state === 'PENDING' ? 'PENDING' : 'SUBMITTED'),
  outdated: ({ thread }) => !thread.current,
  diffHunk: ({ thread }) => thread.diffHunk,
  commit: ({ thread }) => (thread.current ? thread.pull.headSha : thread.diff.commit),
  originalCommit: ({ thread }) => thread.diff.commit,
  pullRequestReview: ({ review }) => review,
};

function mayResolve({ pull }: ReviewThread, { account }: Context): boolean {
  return pull.repo.allows(account, 'write') || pull.author.id === account.id;
}

export const PullRequestReviewThread: Fields<ReviewThread> = {
  ...place,
  id: ({ nodeId }) => nodeId,
  resolvedBy: true,
  isResolved: ({ resolvedBy }) => resolvedBy !== null,
  isOutdated: ({ current }) => !current,
  diffSide: ({ original }) => original.side ?? 'RIGHT',
  viewerCanResolve: (thread, _, context) => !thread.resolvedBy && mayResolve(thread, context),
  viewerCanUnresolve: (thread, _, context) => thread.resolvedBy !== null && mayResolve(thread, context),
  comments: connection((thread, { account }) => thread.commentsFor(account)),
};

function resolvableThread(id: string, context: Context): ReviewThread {
  const node = nodeOf(id, context);
  const thread = resolved(node instanceof ReviewThread ? node : undefined, `PullRequestReviewThread node '${id}'`);
  if (!mayResolve(thread, context)) throw refusal('FORBIDDEN', `${context.account.login} may not resolve this thread.`);
  return thread;
}

export const Mutation: Fields<unknown> = {
  resolveReviewThread: (_, { input }, context) => {
    const thread = resolvableThread(input.threadId, context);
    if (!thread.resolvedBy) thread.resolve(context.account);
    return { thread, clientMutationId: input.clientMutationId };
  },
  unresolveReviewThread: (_, { input }, context) => {
    const thread = resolvableThread(input.threadId, context);
    thread.unresolve();
    return { thread, clientMutationId: input.clientMutationId };
  },
};
