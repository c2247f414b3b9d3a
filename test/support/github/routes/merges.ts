import { randomUUID } from 'node:crypto';
import { ApiError, found } from '../errors.ts';
import { type MergeRequest, requireMergeable } from '../model/merging.ts';
import type { Pull } from '../model/pull.ts';
import { demand, ok, type Routes } from '../route.ts';
import { pullOf } from './pulls.ts';

const QUEUE_ONLY = 'Changes must be made through the merge queue';
const ENQUEUED = { status: 'enqueued', details: { message: 'Pull request is in the merge queue.' } } as const;

const merged = (sha: string) => ({ status: 'merged', details: { message: 'Pull request was merged.', sha } }) as const;
const failed = (message: string) => ({ status: 'failed', details: { message } }) as const;
const hasQueue = (pull: Pull) => pull.repo.protections.get(pull.base)?.queue === true;

function pending({ uuid, method, action, sha }: MergeRequest) {
  const details = { uuid, merge_method: method, merge_action: action, expected_head_sha: sha };
  return { status: 'pending', details: { message: 'Merge request is in progress.', ...details } };
}

function carryOut(pull: Pull, { method, sha, action }: MergeRequest): MergeRequest['result'] {
  try {
    requireMergeable(pull, method, sha);
    if (!hasQueue(pull)) return action === 'merge_queue' ? failed('No merge queue') : merged(pull.merge(method));
    if (action === 'direct_merge') return failed(QUEUE_ONLY);
    pull.enqueued = true;
    return ENQUEUED;
  } catch (error) {
    if (error instanceof ApiError) return failed(error.message);
    throw error;
  }
}

export const mergeRoutes: Routes = {
  'PUT /repos/{owner}/{repo}/pulls/{pull_number}/merge': (call) => {
    demand(call, 'write');
    const pull = pullOf(call);
    const { merge_method = 'merge', sha } = call.body;
    requireMergeable(pull, merge_method, sha);
    if (hasQueue(pull)) throw new ApiError(405, QUEUE_ONLY);
    return ok({ sha: pull.merge(merge_method), merged: true, message: 'Pull Request successfully merged' });
  },

  'PUT /repos/{owner}/{repo}/pulls/{pull_number}/merge-async': (call) => {
    demand(call, 'write');
    const pull = pullOf(call);
    if (pull.mergeSha) return ok(merged(pull.mergeSha));
    if (pull.enqueued) return ok(ENQUEUED);
    if (pull.closedAt || pull.draft) {
      return { status: 400, body: failed(`Pull request is ${pull.closedAt ? 'closed' : 'still a draft'}.`) };
    }
    const waiting = pull.mergeRequests.find(({ result }) => !result);
    if (waiting) return { status: 409, body: pending(waiting) };
    const { sha = pull.headSha, merge_method: method = 'merge', merge_action: action = 'default' } = call.body;
    const request = { uuid: randomUUID(), sha, method, action };
    pull.mergeRequests.push(request);
    return { status: 202, body: pending(request) };
  },

  // The background job runs between the first look and the second.
  'GET /repos/{owner}/{repo}/pulls/{pull_number}/merge-async/{uuid}': (call) => {
    const pull = pullOf(call);
    const request = found(pull.mergeRequests.find(({ uuid }) => uuid === call.params.uuid));
    if (request.result) return ok(request.result);
    request.result = carryOut(pull, request);
    return ok(pending(request));
  },
};
