import { UserError } from '../../core/errors.ts';
import type { Log } from '../../core/log.ts';
import { itemName } from '../../core/references.ts';
import { type Comment, Conversation } from '../../github/comments.ts';
import { GitHubError } from '../../github/errors.ts';
import { setIssueBody } from '../../github/issue.ts';
import { writeOnce } from '../../github/write-once.ts';
import { type IssueAccess, readIssue, type WholeIssue } from '../subject/issue.ts';
import { readContinuation, splitBody } from './continuation.ts';

type Writer = IssueAccess & { log: Log };

export class IssueEditedError extends UserError {}

const RETIRED = '_This was part of an earlier version of the issue body._';

/**
 * Replaces the body, unless the issue is no longer as it was `seen`. The new comments come first and the body
 * last, so that a failure at any step leaves a body whose parts all exist.
 */
export async function replaceIssueBody(writer: Writer, seen: WholeIssue, whole: string): Promise<void> {
  const github = await writer.github();
  const { body, comments } = splitBody(whole);
  const lookUp = async (): Promise<true | undefined> => ((await isApplied(writer, seen, whole)) ? true : undefined);
  if (await lookUp()) return;
  const conversation = new Conversation(github, seen.ref, 'issue');
  const posted: Comment[] = [];
  try {
    for (const comment of comments) posted.push(await conversation.put(comment));
    if (posted.length > 0 && (await lookUp())) return;
    await writeOnce(() => setIssueBody(github, seen.ref, body).then(() => true), lookUp);
  } catch (error) {
    // A write with an unknown outcome may still arrive, and then needs its parts.
    const refused = error instanceof GitHubError && !error.outcomeUnknown && !error.rateLimited;
    if (posted.length > 0 && (refused || error instanceof IssueEditedError)) {
      await retireUnusedParts(writer, seen, (part) => isAmong(posted, part));
    }
    throw error;
  }
  await retireUnusedParts(writer, seen, (part) => part.ours || isAmong(seen.parts, part));
}

/** Whether the issue has the new body. Throws if it has neither that nor the old one. */
async function isApplied(writer: Writer, seen: WholeIssue, whole: string): Promise<boolean> {
  const now = await readIssue(writer, seen.ref);
  if (now.body === whole) return true;
  if (now.body === seen.body && now.title === seen.title) return false;
  throw new IssueEditedError(`${itemName(seen.ref)} was edited during this run, so it was left as it is.`);
}

/** Edited and not deleted, so that GitHub's history keeps the text. No body refers to them, so a failure only warns. */
async function retireUnusedParts(
  writer: Writer,
  { ref }: WholeIssue,
  mayRetire: (part: Comment) => boolean,
): Promise<void> {
  try {
    const conversation = new Conversation(await writer.github(), ref, 'issue');
    const parts = (await conversation.read()).filter((part) => readContinuation(part.body) && mayRetire(part));
    const live = parts.length > 0 ? (await readIssue(writer, ref)).parts : [];
    for (const part of parts) if (!isAmong(live, part)) await conversation.write(RETIRED, part);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    writer.log.warn(`Unused continuation comments may remain on ${itemName(ref)}. ${error.message}`);
  }
}

function isAmong(comments: Comment[], { id }: Comment): boolean {
  return comments.some((comment) => comment.id === id);
}
