import type { Issue as IssueModel } from '../../model/issue.ts';
import type { Pull } from '../../model/pull.ts';
import { authored } from '../authored.ts';
import { connection } from '../connection.ts';
import type { Fields } from '../resolver.ts';

export const IssueComment = authored;

export const Issue: Fields<IssueModel> = {
  ...authored,
  number: true,
  title: true,
  editor: true,
  lastEditedAt: true,
  closedAt: true,
  parent: true,
  state: ({ state }) => state.toUpperCase(),
  repository: ({ repo }) => repo,
  comments: connection(({ comments }) => comments),
  subIssues: connection(({ subIssues }) => subIssues),
};

export const PullRequest: Fields<Pull> = {
  ...Issue,
  databaseId: ({ pullId }) => pullId,
  fullDatabaseId: ({ pullId }) => `${pullId}`,
  state: ({ mergedAt, state }) => (mergedAt ? 'MERGED' : state.toUpperCase()),
  merged: ({ mergedAt }) => mergedAt !== null,
  isDraft: ({ draft }) => draft,
  isCrossRepository: ({ repo, headRepo }) => repo !== headRepo,
  headRefName: ({ head }) => head,
  headRefOid: ({ headSha }) => headSha,
  baseRefName: ({ base }) => base,
  baseRefOid: ({ baseSha }) => baseSha,
  reviews: (pull, { states, author, ...page }, context, info) => {
    const reviews = pull
      .reviewsFor(context.account)
      .filter((review) => (!states || states.includes(review.state)) && (!author || review.author?.login === author));
    return connection(() => reviews)(pull, page, context, info);
  },
  reviewThreads: connection((pull, { account }) => pull.threadsFor(account)),
};
