import { commitLog, type LoggedCommit } from '../../model/commit-log.ts';
import type { Issue as IssueModel } from '../../model/issue.ts';
import { Pull } from '../../model/pull.ts';
import type { Repo } from '../../model/repo.ts';
import { connection } from '../connection.ts';
import { type Args, type Context, type Fields, refusal } from '../resolver.ts';

// The fields that a mirror reads. They are added to the types of the other files.

/** A connection that also takes `orderBy`. */
function ordered(list: (repo: Repo) => IssueModel[]): Fields<Repo>[string] {
  return (repo, { orderBy, ...page }, context, info) => {
    const time = orderBy?.field === 'UPDATED_AT' ? 'updatedAt' : 'createdAt';
    const ascending = list(repo).sort((a, b) => Date.parse(a[time]) - Date.parse(b[time]));
    const sorted = orderBy?.direction === 'DESC' ? ascending.reverse() : ascending;
    return connection(() => sorted)(repo, page, context, info);
  };
}

/** The numbers after a closing keyword in a description. */
function closedBy({ body }: { body: string | null }): number[] {
  const references = (body ?? '').matchAll(/\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?) #(\d+)/gi);
  return [...references].map(([, number]) => Number(number));
}

function closerOf({ repo, number }: IssueModel): LoggedCommit | null {
  const head = repo.findCommit('HEAD');
  const commits = head ? commitLog(repo, head) : [];
  return commits.find(({ message }) => closedBy({ body: message }).includes(number)) ?? null;
}

export const Query: Fields<unknown> = {
  nodes: (_, { ids }: Args, { site, account }: Context) => {
    if (ids.length > 100) throw refusal('ARGUMENT_LIMIT', 'You may not provide more than 100 node ids.');
    const items = new Map(site.issuesFor(account).map((issue) => [issue.nodeId, issue]));
    const missing = (id: string) => refusal('NOT_FOUND', `Could not resolve to a node with the global id of '${id}'.`);
    return ids.map((id: string) => items.get(id) ?? missing(id));
  },
};

export const Repository: Fields<Repo> = {
  issues: ordered(({ issues }) => [...issues.values()].filter((issue) => !(issue instanceof Pull))),
  pullRequests: ordered(({ pulls }) => pulls),
  object: (repo, { expression }) => {
    const sha = repo.findCommit(expression);
    return sha && commitLog(repo, sha)[0];
  },
};

export const Label: Fields<string> = { name: (name) => name };
const labels: Fields<IssueModel>[string] = (issue, { first, after }, context, info) =>
  connection(() => issue.labels)(issue, { first, after }, context, info);

export const Issue: Fields<IssueModel> = {
  labels,
  stateReason: ({ stateReason }) => stateReason?.toUpperCase(),
  closedByPullRequestsReferences: (issue, { includeClosedPrs, first, after }, context, info) => {
    const pulls = issue.repo.pulls.filter(
      (pull) => closedBy(pull).includes(issue.number) && (includeClosedPrs || !pull.closedAt),
    );
    return connection(() => pulls)(issue, { first, after }, context, info);
  },
  timelineItems: (issue, { itemTypes, ...page }, context, info) => {
    const events = {
      CLOSED_EVENT: issue.closedAt ? [{ type: 'ClosedEvent', issue }] : [],
      RENAMED_TITLE_EVENT: issue.renames.map((rename) => ({ type: 'RenamedTitleEvent', ...rename })),
    }[`${itemTypes}`];
    if (!events) throw new Error(`The fake GitHub has no timeline of ${itemTypes}`);
    return connection(() => events)(issue, page, context, info);
  },
};

export const ClosedEvent: Fields<{ issue: IssueModel }> = { closer: ({ issue }) => closerOf(issue) };

export const PullRequest: Fields<Pull> = {
  labels,
  mergedAt: true,
  closingIssuesReferences: (pull, { first, after }, context, info) => {
    const issues = closedBy(pull).flatMap((number) => pull.repo.issues.get(number) ?? []);
    return connection(() => issues)(pull, { first, after }, context, info);
  },
  commits: connection(({ repo, baseSha, headSha }) => commitLog(repo, `${baseSha}..${headSha}`).toReversed()),
};

export const PullRequestCommit: Fields<LoggedCommit> = { commit: (commit) => commit };

export const Commit: Fields<LoggedCommit> = {
  // A review knows its commit by id alone.
  oid: (commit) => commit.oid ?? commit,
  committedDate: true,
  message: true,
  history: connection(({ repo, oid }) => commitLog(repo, oid)),
  associatedPullRequests: (commit, { first }, context, info) => {
    const pulls = commit.repo.pulls.filter(({ mergeSha, headSha }) => [mergeSha, headSha].includes(commit.oid));
    return connection(() => pulls)(commit, { first }, context, info);
  },
};
