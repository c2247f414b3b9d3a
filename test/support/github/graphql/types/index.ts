import type { Fields } from '../resolver.ts';
import * as actors from './actors.ts';
import * as history from './history.ts';
import * as issues from './issues.ts';
import { Query, Repository } from './query.ts';
import { reactionTypes } from './reactions.ts';
import * as reviews from './reviews.ts';
import * as shipping from './shipping.ts';

/** Resolvers by the schema's type names. */
export const types: Record<string, Fields<never>> = {
  Query,
  Repository,
  ...actors,
  ...issues,
  ...reviews,
};

for (const [name, fields] of [history, shipping].flatMap(Object.entries)) types[name] = { ...types[name], ...fields };
for (const [name, fields] of Object.entries(reactionTypes)) types[name] = { ...types[name], ...fields };

const TYPE_BY_ID_PREFIX: Record<string, string> = {
  I: 'Issue',
  IC: 'IssueComment',
  PR: 'PullRequest',
  PRR: 'PullRequestReview',
  PRRC: 'PullRequestReviewComment',
  PRRT: 'PullRequestReviewThread',
};

/** Names the type behind an interface or union: an actor carries it, and a node's id starts with it. */
export function typeOf(source: { type?: string; nodeId: string }): string {
  return source.type ?? TYPE_BY_ID_PREFIX[source.nodeId.split('_')[0]];
}
