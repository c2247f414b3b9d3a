// What the team has said that the work has not taken into account yet.
import { UserError } from '../../core/errors.ts';
import { keyOf } from '../../core/hash.ts';
import { type Comment, Conversation } from '../../github/comments.ts';
import { listReviews } from '../../github/objections.ts';
import type { BranchPull } from '../../github/pull-writes.ts';
import type { Services } from '../../pipeline/services.ts';
import { knownWriters, readIssueComments } from '../../pipeline/subject/issue.ts';
import { trustedComments } from '../../pipeline/subject/team-comments.ts';
import { answeredMentions, readReply } from '../../report/comment/reply.ts';
import { looksOurs } from '../../report/footer.ts';
import { isStageComment } from './comments.ts';
import { type Discussion, remarksOf } from './discussion.ts';
import type { Heard } from './state.ts';

const MAX_NOTE_CHARACTERS = 4000;
const MAX_NOTES = 4;

export interface News {
  comments: Comment[];
  notes: string[];
}

export function withNote(earlier: string[], written = ''): string[] {
  const note = written.trim();
  if (note.length > MAX_NOTE_CHARACTERS)
    throw new UserError(`--note has at most ${MAX_NOTE_CHARACTERS} characters. Put the rest in a comment or the task.`);
  return note && !earlier.includes(note) ? [...earlier, note].slice(-MAX_NOTES) : earlier;
}

/** What the team has said by now, on the issue and on its pull request. */
export async function reread(
  services: Services,
  { issue, pull }: Discussion & { pull: BranchPull | undefined },
): Promise<Pick<Discussion, 'comments' | 'reviews'>> {
  const item = issue?.ref ?? pull?.ref;
  if (!item) return { comments: [], reviews: [] };
  const onIssue = issue ? await readIssueComments(services, issue.ref) : [];
  const onPull = pull ? await new Conversation(await services.github(), pull.ref, 'pullRequest').read() : [];
  // Other commands' reports are no part of the discussion.
  const all = [...onIssue, ...onPull.filter(({ body }) => !looksOurs(body) || readReply(body))];
  const quiet = { ...services, log: { ...services.log, info: services.log.debug } };
  const isWriter = await knownWriters(services, item);
  const reviews = pull ? await listReviews(await services.github(), pull.ref) : [];
  return {
    comments: (await trustedComments(quiet, item, all, isWriter)).sort((a, b) => a.id - b.id),
    reviews: await trustedComments(
      quiet,
      item,
      reviews.filter(({ body }) => body.trim() && !looksOurs(body)),
      isWriter,
    ),
  };
}

export function heardNow({ comments, notes }: Discussion): Heard {
  return { comment: Math.max(0, ...comments.map(({ id }) => id)), notes: notes.map(digestOf) };
}

/** Undefined when there is none. Without a record, what came before our last report was heard. */
export function newsOf(discussion: Discussion, heard: Heard | undefined): News | undefined {
  const reports = discussion.comments.filter(({ body }) => isStageComment(body));
  const last = heard?.comment ?? reports.at(-1)?.id ?? Infinity;
  const answered = answeredMentions(discussion.comments);
  const comments = remarksOf(discussion).filter(
    ({ id, body }) => id > last && !looksOurs(body) && !answered.has(`issuecomment-${id}`),
  );
  const notes = discussion.notes.filter((note) => !heard?.notes.includes(digestOf(note)));
  return comments.length + notes.length > 0 ? { comments, notes } : undefined;
}

function digestOf(note: string): string {
  return keyOf(note).slice(0, 12);
}
