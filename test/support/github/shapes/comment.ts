import type { IssueComment, Post } from '../model/comment.ts';
import type { Review, ReviewComment } from '../model/review.ts';
import { authorship } from './user.ts';

function postBasics({ id, nodeId, url, body, subject, author }: Post) {
  return { ...authorship(subject.repo, author), id, node_id: nodeId, html_url: url, body };
}

function pullLinks({ subject, url }: Post) {
  const href = `${subject.repo.apiUrl}/pulls/${subject.number}`;
  return { pull_request_url: href, _links: { self: { href: url }, html: { href: url }, pull_request: { href } } };
}

export function issueCommentShape(comment: IssueComment) {
  const { repo, number } = comment.subject;
  return {
    ...postBasics(comment),
    url: `${repo.apiUrl}/issues/comments/${comment.id}`,
    issue_url: `${repo.apiUrl}/issues/${number}`,
    created_at: comment.createdAt,
    updated_at: comment.updatedAt,
  };
}

export function reviewShape(review: Review) {
  return {
    ...postBasics(review),
    ...pullLinks(review),
    state: review.state,
    commit_id: review.commit,
    submitted_at: review.state === 'PENDING' ? undefined : review.createdAt,
  };
}

export function reviewCommentShape(comment: ReviewComment) {
  const { original, current, diff, diffHunk, pull } = comment.thread;
  const side = original.side ?? 'RIGHT';
  return {
    ...postBasics(comment),
    ...pullLinks(comment),
    url: `${pull.repo.apiUrl}/pulls/comments/${comment.id}`,
    pull_request_review_id: comment.review.id,
    in_reply_to_id: comment.replyTo?.id,
    path: original.path,
    diff_hunk: diffHunk,
    subject_type: original.line ? 'line' : 'file',
    commit_id: current ? pull.headSha : diff.commit,
    original_commit_id: diff.commit,
    side,
    line: current?.line,
    original_line: original.line,
    start_side: original.start_line ? (original.start_side ?? side) : null,
    start_line: current?.start_line ?? null,
    original_start_line: original.start_line ?? null,
    created_at: comment.createdAt,
    updated_at: comment.updatedAt,
  };
}
