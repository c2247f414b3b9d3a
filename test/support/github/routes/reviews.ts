import { unprocessable } from '../errors.ts';
import { addReview } from '../model/review.ts';
import { type Call, ok, paginate, type Routes } from '../route.ts';
import { reviewShape } from '../shapes/comment.ts';
import { pullOf } from './pulls.ts';

const COMMENT_FIELDS = ['path', 'body', 'line', 'side', 'start_line', 'start_side'];

function checkDraft(comment: Call['body']): void {
  if ('position' in comment) throw new Error('The fake GitHub does not support `position`, which GitHub is retiring');
  const unknown = Object.keys(comment).find((key) => !COMMENT_FIELDS.includes(key));
  if (unknown) throw unprocessable(`${unknown}: Field is not defined on DraftPullRequestReviewThread`);
  if (comment.line === undefined) throw unprocessable('line: Expected value to not be null');
}

export const reviewRoutes: Routes = {
  'GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews': (call) =>
    paginate(call, pullOf(call).reviewsFor(call.account), reviewShape),

  'POST /repos/{owner}/{repo}/pulls/{pull_number}/reviews': (call) => {
    const pull = pullOf(call);
    const { event, body, commit_id, comments = [] } = call.body;
    if (['COMMENT', 'REQUEST_CHANGES'].includes(event) && !body) throw unprocessable(`A body is required for ${event}`);
    comments.forEach(checkDraft);
    return ok(reviewShape(addReview(pull, { event, body, comments, commit: commit_id, author: call.account })));
  },
};
