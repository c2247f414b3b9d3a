// What reviewers say outside the threads on lines: in a review's body, and in the conversation.
import { keyOf } from '../../core/hash.ts';
import type { Comment } from '../../github/comments.ts';
import type { Review } from '../../github/objections.ts';
import type { ReviewThread } from '../../github/threads.ts';
import { answeredMentions } from '../../report/comment/reply.ts';
import { looksOurs } from '../../report/footer.ts';

export interface Said {
  /** By people with write access, as context for every session. */
  context: Comment[];
  /** Each is dealt with as a thread that is on no line. */
  threads: ReviewThread[];
}

/** `named` are the values of `--thread`. Such a comment is taken whoever wrote it. */
export async function saidOutsideThreads(
  reviews: Review[],
  comments: Comment[],
  { named, canWrite }: { named: string[]; canWrite(login: string | undefined): Promise<boolean> },
): Promise<Said> {
  const answered = answeredMentions(comments);
  const said: Said = { context: [], threads: [] };
  const asking: Comment[] = [];
  for (const each of [...reviews.map((review) => ({ ...review, ours: false })), ...comments]) {
    if (!each.body.trim() || looksOurs(each.body)) continue;
    const isWriters = await canWrite(each.author);
    if (isWriters) said.context.push(each);
    const isReview = 'state' in each;
    const id = `${isReview ? 'pullrequestreview' : 'issuecomment'}-${each.id}`;
    const asks =
      isWriters && !answered.has(id) && (!isReview || ['CHANGES_REQUESTED', 'COMMENTED'].includes(`${each.state}`));
    if (named.some((written) => names(written, id)) || (asks && isReview)) said.threads.push(threadOf(id, [each]));
    else if (asks) asking.push(each);
  }
  const [first, ...rest] = asking;
  if (first) said.threads.push(threadOf('conversation', [first, ...rest]));
  return said;
}

/** For a note that no thread is open for. */
export function threadOfNote(note: string, url: string): ReviewThread {
  return threadOf(`note-${keyOf(note).slice(0, 12)}`, [{ id: 1, url, body: note, author: 'the user', ours: false }]);
}

/** Whether a value of `--thread` is this id, or an address that ends in it. */
export function names(written: string, id: string): boolean {
  return written.split('#').at(-1) === id;
}

export function isOnCode({ path }: ReviewThread): boolean {
  return path !== '';
}

function threadOf(id: string, comments: ReviewThread['comments']): ReviewThread {
  const nowhere = { path: '', side: 'RIGHT', lines: undefined, outdated: false, hunk: '' } as const;
  return { ...nowhere, id, resolved: false, resolvedBy: undefined, comments };
}
