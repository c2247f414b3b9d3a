import type { User } from '../../model/accounts.ts';
import type { ReviewComment } from '../../model/review.ts';
import { connection } from '../connection.ts';
import type { Fields } from '../resolver.ts';
import { nodeOf } from './query.ts';

interface Given {
  user: User | null;
  content: string;
}

const given = new WeakMap<ReviewComment, Given[]>();

/** `content` is as GraphQL spells it. A null user is a deleted account. */
export function react(comment: ReviewComment, user: User | null, content = 'THUMBS_DOWN'): void {
  given.set(comment, [...(given.get(comment) ?? []), { user, content }]);
}

export const reactionsTo = (post): string[] => (given.get(post) ?? []).map(({ content }) => content);

export const reactionTypes: Record<string, Fields<never>> = {
  Mutation: {
    addReaction: (_, { input }, context) => {
      const post = nodeOf(input.subjectId, context) as ReviewComment;
      if (!reactionsTo(post).includes(input.content)) react(post, context.account, input.content);
      return { clientMutationId: input.clientMutationId };
    },
  },
  Reaction: { user: true, content: true },
  PullRequestReviewComment: {
    reactions: (comment: ReviewComment, { content, ...page }, context, info) => {
      const matching = (given.get(comment) ?? []).filter((one) => !content || one.content === content);
      return connection(() => matching)(comment, page, context, info);
    },
  },
};
