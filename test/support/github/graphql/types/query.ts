import { Pull } from '../../model/pull.ts';
import type { Repo } from '../../model/repo.ts';
import { type Context, type Fields, resolved } from '../resolver.ts';

export function nodeOf(id: string, { site, account }: Context) {
  const nodes = site.issuesFor(account).flatMap((issue) => {
    const threads = issue instanceof Pull ? issue.threadsFor(account) : [];
    const reviews = issue instanceof Pull ? issue.reviewsFor(account) : [];
    return [
      issue,
      ...issue.comments,
      ...reviews,
      ...threads,
      ...threads.flatMap((thread) => thread.commentsFor(account)),
    ];
  });
  return resolved(
    nodes.find(({ nodeId }) => nodeId === id),
    `a node with the global id of '${id}'`,
  );
}

export const Query: Fields<unknown> = {
  viewer: (_, _args, { account }) => account,
  node: (_, { id }, context) => nodeOf(id, context),
  repository: (_, { owner, name }, { site, account }) => {
    const repo = site.findRepo(owner, name);
    return resolved(repo?.allows(account, 'read') ? repo : undefined, `a Repository with the name '${owner}/${name}'`);
  },
};

export const Repository: Fields<Repo> = {
  id: ({ id }) => `R_${id}`,
  name: true,
  owner: true,
  nameWithOwner: ({ fullName }) => fullName,
  isPrivate: (repo) => repo.private,
  issue: ({ issues }, { number }) => {
    const issue = issues.get(number);
    return resolved(issue instanceof Pull ? undefined : issue, `an Issue with the number of ${number}`);
  },
  pullRequest: ({ pulls }, { number }) =>
    resolved(
      pulls.find((pull) => pull.number === number),
      `a PullRequest with the number of ${number}`,
    ),
};
