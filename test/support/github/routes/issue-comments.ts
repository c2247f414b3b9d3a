import { found } from '../errors.ts';
import type { IssueComment } from '../model/comment.ts';
import { byTime, type Call, created, demand, ok, paginate, type Routes } from '../route.ts';
import { issueCommentShape } from '../shapes/comment.ts';
import { issueOf } from './issues.ts';

function commentOf({ repo, params }: Call): IssueComment {
  const comments = [...repo.issues.values()].flatMap((issue) => issue.comments);
  return found(comments.find(({ id }) => id === Number(params.comment_id)));
}

/** Whoever has write access can change anyone's comment. */
function editableComment(call: Call): IssueComment {
  const comment = commentOf(call);
  if (comment.author?.id !== call.account.id) demand(call, 'write');
  return comment;
}

export const issueCommentRoutes: Routes = {
  'GET /repos/{owner}/{repo}/issues/{issue_number}/comments': (call) =>
    paginate(call, byTime(issueOf(call).comments, { since: call.query.since }), issueCommentShape),

  'POST /repos/{owner}/{repo}/issues/{issue_number}/comments': (call) =>
    created(issueCommentShape(issueOf(call).comment(call.body.body, { author: call.account }))),

  'GET /repos/{owner}/{repo}/issues/comments/{comment_id}': (call) => ok(issueCommentShape(commentOf(call))),

  'PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}': (call) => {
    const comment = editableComment(call);
    comment.edit(call.body.body);
    return ok(issueCommentShape(comment));
  },

  'DELETE /repos/{owner}/{repo}/issues/comments/{comment_id}': (call) => {
    editableComment(call).delete();
    return { status: 204 };
  },
};
