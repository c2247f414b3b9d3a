import { delimit, paragraphs } from '../../core/template.ts';
import { truncate } from '../../core/text.ts';
import type { Comment } from '../../github/comments.ts';
import type { PullRequest } from '../../github/pulls.ts';
import type { Focus } from '../../pipeline/change/briefing.ts';
import { commentBlocks } from '../../pipeline/subject/team-comments.ts';
import { isReply, placeOf, type Request, textOf } from './select.ts';

const MAX_DESCRIPTION_CHARACTERS = 8000;
const MAX_CONTEXT_CHARACTERS = 24_000;
const MAX_HUNK_LINES = 60;
const MAX_COMMENTS = 30;

/** `context` is what the team has said outside the threads. */
export function pullBlock({ title, body, headBranch, baseBranch }: PullRequest, context: Comment[]): string {
  const text = paragraphs(title, truncate(body, MAX_DESCRIPTION_CHARACTERS));
  return paragraphs(
    delimit('pull_request', text, { branch: headBranch, base: baseBranch }),
    commentBlocks(context, { limit: MAX_CONTEXT_CHARACTERS }),
  );
}

/** Of a long thread: how it began, and its end. */
export function threadBlock({ thread, comments }: Request): string {
  const shown = comments.filter((_, index) => index === 0 || index > comments.length - MAX_COMMENTS);
  const blocks = shown.map((comment) =>
    delimit(isReply(comment) ? 'earlier_reply' : 'comment', textOf(comment), { author: comment.author ?? 'ghost' }),
  );
  const hunk = thread.outdated ? thread.hunk.split('\n').slice(-MAX_HUNK_LINES).join('\n') : '';
  return delimit('thread', [delimit('hunk_as_it_was', hunk), ...blocks].filter(Boolean).join('\n'), {
    place: placeOf(thread),
    ...(thread.side === 'LEFT' && { side: 'removed code' }),
    ...(thread.outdated && { outdated: 'true' }),
    ...(shown.length < comments.length && { omitted_comments: String(comments.length - shown.length) }),
  });
}

export function focusOf(requests: Request[]): Focus {
  return {
    paths: [...new Set(requests.map(({ thread }) => thread.path))].filter(Boolean),
    text: requests.flatMap(({ comments }) => comments.map(textOf)).join('\n'),
  };
}
