import { unmetRule } from '../../model/merging.ts';
import { Pull } from '../../model/pull.ts';
import { type Context, type Fields, refusal, resolved } from '../resolver.ts';
import { nodeOf } from './query.ts';

// The fields that merging needs. They are added to the types of the other files.

const hasQueue = (pull: Pull): boolean => pull.repo.protections.get(pull.base)?.queue === true;

function writablePull(id: string, context: Context): Pull {
  const node = nodeOf(id, context);
  const pull = resolved(node instanceof Pull ? node : undefined, `a PullRequest with the global id of '${id}'`);
  if (!pull.repo.allows(context.account, 'write')) throw refusal('FORBIDDEN', 'Resource not accessible');
  if (pull.closedAt) throw refusal('UNPROCESSABLE', 'Pull request is closed');
  return pull;
}

function queueRefusal(pull: Pull, expectedHead = pull.headSha): string | undefined {
  if (!hasQueue(pull)) return `No merge queue found for branch '${pull.base}'`;
  if (pull.draft) return 'Pull request is in draft';
  if (pull.enqueued) return 'Pull request is already in the queue';
  if (expectedHead !== pull.headSha) return 'Expected head oid does not match the head of the pull request';
  return pull.conflicts ? 'Pull request has merge conflicts' : unmetRule(pull);
}

export const RenamedTitleEvent: Fields<unknown> = { actor: true, createdAt: true };

export const PullRequest: Fields<Pull> = {
  isMergeQueueEnabled: hasQueue,
  isInMergeQueue: ({ enqueued }) => enqueued,
};

export const Mutation: Fields<unknown> = {
  deleteLabel: (_, { input }, { site }) => {
    const labels = [...site.repos.values()].flatMap((repo) =>
      [...repo.labels.values()].map((label) => ({ repo, label })),
    );
    const { repo, label } = resolved(
      labels.find(({ label }) => `LA_${label.id}` === input.id),
      `a node with the global id of '${input.id}'`,
    );
    repo.labels.delete(label.name);
    return { clientMutationId: input.clientMutationId };
  },
  markPullRequestReadyForReview: (_, { input }, context) => {
    const pullRequest = writablePull(input.pullRequestId, context);
    pullRequest.markReady();
    return { pullRequest, clientMutationId: input.clientMutationId };
  },
  enqueuePullRequest: (_, { input }, context) => {
    const pull = writablePull(input.pullRequestId, context);
    const reason = queueRefusal(pull, input.expectedHeadOid);
    if (reason) throw refusal('UNPROCESSABLE', reason);
    pull.enqueued = true;
    return { clientMutationId: input.clientMutationId };
  },
};
