import { setTimeout as sleep } from 'node:timers/promises';
import type { ItemRef } from '../../core/references.ts';
import { formatDuration } from '../../core/text.ts';
import { GitHubError } from '../../github/errors.ts';
import { enqueueAt, getMergeStatus, getQueueStatus, type MergeStatus, mergeAt } from '../../github/merging.ts';
import { type Shipping, Skip } from './context.ts';
import { baseContains } from './inspect.ts';

const LOOKS = 8;
const FIRST_PAUSE_MS = 500;

const OBSTACLES: Record<string, string> = {
  dirty: 'It conflicts with its base branch. Rebase it, and run ship again.',
  behind: 'Branch protection wants it up to date with its base branch. Rebase it, and run ship again.',
  blocked: 'Branch protection does not allow the merge yet: a required review or check may be missing.',
  unknown: 'GitHub has not worked out whether it can be merged. Run ship again.',
};

/** Merges `sha` or throws a `Skip`. Resolves to the commit that the base branch got. */
export async function merge(shipping: Shipping, ref: ItemRef, sha: string): Promise<string> {
  const { github, options } = shipping;
  const pull = await settledStatus(shipping, ref);
  if (pull.mergeCommit) return pull.mergeCommit;
  requireMergeable(pull, sha);
  const queue = await getQueueStatus(github, ref);
  // An administrator's token would get past branch protection, so we ask instead of trying. A queue does its own asking.
  const obstacle = OBSTACLES[pull.readiness];
  if (obstacle && (!queue.required || pull.readiness === 'dirty')) throw new Skip(obstacle);
  try {
    if (!queue.required) return await mergeAt(github, ref, sha, options.mergeMethod);
    if (!queue.queued) await enqueueAt(github, pull, sha);
  } catch (error) {
    if (!(error instanceof GitHubError)) throw error;
    const now = await getMergeStatus(github, ref);
    if (now.mergeCommit) return now.mergeCommit;
    requireMergeable(now, sha);
    throw error;
  }
  return awaitQueue(shipping, ref);
}

/** Whether this is still an open pull request, from the repository itself to its default branch. */
export function requireShippable({ state, fromFork, baseBranch, defaultBranch }: MergeStatus): void {
  if (state === 'closed') throw new Skip('Its pull request was closed without being merged.');
  if (fromFork) throw new Skip('Its pull request comes from a fork.');
  if (baseBranch !== defaultBranch) throw new Skip(`Its pull request targets ${baseBranch}, not ${defaultBranch}.`);
}

function requireMergeable(pull: MergeStatus, sha: string): void {
  requireShippable(pull);
  if (pull.draft) throw new Skip('Someone made its pull request a draft again.');
  if (pull.headSha !== sha) {
    throw new Skip(
      `Someone pushed ${pull.headSha.slice(0, 7)} after ${sha.slice(0, 7)} was green. Look at it, and run ship again.`,
    );
  }
}

/** GitHub works out in the background whether a pull request can be merged. */
export async function settledStatus(shipping: Shipping, ref: ItemRef): Promise<MergeStatus> {
  const look = (): Promise<MergeStatus> => getMergeStatus(shipping.github, ref);
  return soon(shipping, look, ({ state, readiness }) => state !== 'open' || readiness !== 'unknown');
}

/** Enqueued is not merged. */
export async function awaitQueue({ github, options, services }: Shipping, ref: ItemRef): Promise<string> {
  services.progress.stage('Waiting for the merge queue');
  const deadline = Date.now() + options.queueTimeout;
  for (let absences = 0; ; ) {
    const { queued } = await getQueueStatus(github, ref);
    const { mergeCommit } = await getMergeStatus(github, ref);
    if (mergeCommit) return mergeCommit;
    // It leaves the queue a moment before it shows as merged.
    absences = queued ? 0 : absences + 1;
    if (absences === 2) throw new Skip('The merge queue dropped it without merging. Its pull request says why.');
    const left = deadline - Date.now();
    if (left <= 0) {
      const waited = formatDuration(options.queueTimeout);
      throw new Skip(`It is still in the merge queue after ${waited}. Run ship again once it is merged.`);
    }
    await sleep(Math.min(options.interval, left), undefined, { signal: services.signal });
  }
}

/** The next sub-issue must start from a base that has this one. */
export async function awaitBase(shipping: Shipping, pull: MergeStatus, commit: string): Promise<void> {
  if (await soon(shipping, () => baseContains(shipping.services, pull, commit), Boolean)) return;
  throw new Skip(`It was merged as ${commit.slice(0, 7)}, but ${pull.baseBranch} does not show that. Run ship again.`);
}

/** The first answer that is final, or the last of a few. */
async function soon<T>(
  { options, services }: Shipping,
  look: () => Promise<T>,
  isFinal: (answer: T) => boolean,
): Promise<T> {
  for (let looks = 1; ; looks++) {
    const answer = await look();
    if (isFinal(answer) || looks === LOOKS) return answer;
    const pause = Math.min(options.interval, FIRST_PAUSE_MS * 2 ** (looks - 1));
    await sleep(pause, undefined, { signal: services.signal });
  }
}
