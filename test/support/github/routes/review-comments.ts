import { found, invalid } from '../errors.ts';
import type { ReviewComment } from '../model/review.ts';
import { byTime, type Call, created, ok, paginate, type Routes } from '../route.ts';
import { reviewCommentShape } from '../shapes/comment.ts';
import { pullOf } from './pulls.ts';

const RESOURCE = 'PullRequestReviewComment';

function submittedComments(call: Call): ReviewComment[] {
  return pullOf(call).threads.flatMap((thread) => thread.commentsFor(undefined));
}

function reply(call: Call, id: number): ReviewComment {
  const target = found(submittedComments(call).find((comment) => comment.id === id));
  if (target.replyTo) throw invalid(RESOURCE, 'in_reply_to', 'Replies to replies are not supported');
  return target.thread.reply(call.body.body, { author: call.account });
}

function startThread(call: Call): ReviewComment {
  const { body, commit_id: commit, path, line, side, start_line, start_side, subject_type } = call.body;
  if (!commit) throw invalid(RESOURCE, 'commit_id', 'commit_id is missing');
  if (subject_type !== 'file' && line === undefined) throw invalid(RESOURCE, 'line', 'line is missing');
  const anchor = subject_type === 'file' ? { path } : { path, line, side, start_line, start_side };
  return pullOf(call).startThread({ ...anchor, body, commit, author: call.account }).comments[0];
}

export const reviewCommentRoutes: Routes = {
  'GET /repos/{owner}/{repo}/pulls/{pull_number}/comments': (call) =>
    paginate(call, byTime(submittedComments(call), call.query), reviewCommentShape),

  'POST /repos/{owner}/{repo}/pulls/{pull_number}/comments': (call) =>
    created(reviewCommentShape(call.body.in_reply_to ? reply(call, call.body.in_reply_to) : startThread(call))),

  'PATCH /repos/{owner}/{repo}/pulls/comments/{comment_id}': ({ repo, params, body }) => {
    const comments = repo.pulls.flatMap((pull) => pull.threads.flatMap((thread) => thread.comments));
    const comment = found(comments.find(({ id }) => id === Number(params.comment_id)));
    comment.edit(body.body);
    return ok(reviewCommentShape(comment));
  },

  'POST /repos/{owner}/{repo}/pulls/{pull_number}/comments/{comment_id}/replies': (call) =>
    created(reviewCommentShape(reply(call, Number(call.params.comment_id)))),
};
