import { delimit, paragraphs } from '../../core/template.ts';
import { truncate } from '../../core/text.ts';
import type { PullRequest } from '../../github/pulls.ts';
import type { Focus } from '../../pipeline/change/briefing.ts';
import { isReply, placeOf, type Request, textOf } from './select.ts';

const MAX_DESCRIPTION_CHARACTERS = 8000;
const MAX_COMMENTS = 30;

export function pullBlock({ title, body, headBranch, baseBranch }: PullRequest): string {
  const text = paragraphs(title, truncate(body, MAX_DESCRIPTION_CHARACTERS));
  return delimit('pull_request', text, { branch: headBranch, base: baseBranch });
}

/** Of a long thread: how it began, and its end. */
export function threadBlock({ thread, comments }: Request): string {
  const shown = comments.filter((_, index) => index === 0 || index > comments.length - MAX_COMMENTS);
  const blocks = shown.map((comment) =>
    delimit(isReply(comment) ? 'earlier_reply' : 'comment', textOf(comment), { author: comment.author ?? 'ghost' }),
  );
  return delimit('thread', blocks.join('\n'), {
    place: placeOf(thread),
    ...(thread.side === 'LEFT' && { side: 'removed code' }),
    ...(thread.outdated && { outdated: 'true' }),
    ...(shown.length < comments.length && { omitted_comments: String(comments.length - shown.length) }),
  });
}

export function focusOf(requests: Request[]): Focus {
  return {
    paths: [...new Set(requests.map(({ thread }) => thread.path))],
    text: requests.flatMap(({ comments }) => comments.map(textOf)).join('\n'),
  };
}
