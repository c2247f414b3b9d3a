import { UserError } from '../../core/errors.ts';
import type { Comment } from '../../github/comments.ts';
import { type Continuation, digestOf, joinBody, type Opening, readContinuation } from './continuation.ts';

export interface Rejoined {
  body: string;
  /** The comments that hold parts 2 and up. */
  parts: Comment[];
}

type IsWriter = (login: string | undefined) => Promise<boolean>;
type Candidate = Continuation & { comment: Comment };

/** `name` is the issue's, for the message about a missing part. */
export async function rejoinBody(
  name: string,
  opening: Opening,
  comments: Comment[],
  isWriter: IsWriter,
): Promise<Rejoined> {
  const candidates = comments.flatMap((comment) => {
    const part = readContinuation(comment.body);
    return part && part.total === opening.total && part.set === opening.set ? [{ ...part, comment }] : [];
  });
  const parts: Candidate[] = [];
  for (let number = 2; number <= opening.total; number++) {
    const claimants = candidates.filter((part) => part.number === number);
    const part = await trusted(claimants, opening.digests[number - 2], isWriter);
    if (!part) throw missingPart(name, `${number} of ${opening.total}`, claimants[0]?.comment);
    parts.push(part);
  }
  return { body: joinBody(opening, parts), parts: parts.map(({ comment }) => comment) };
}

/**
 * Ours or a writer's, the newest first. Else the very bytes that the body names by digest, which is how a part
 * that a workflow's bot posted can be read by a person: a bot is never a collaborator.
 */
async function trusted(
  claimants: Candidate[],
  digest: string | undefined,
  isWriter: IsWriter,
): Promise<Candidate | undefined> {
  for (const part of claimants.toReversed()) {
    if (part.comment.ours || (await isWriter(part.comment.author))) return part;
  }
  return claimants.find(({ comment }) => digestOf(comment.body) === digest);
}

function missingPart(name: string, part: string, claimant: Comment | undefined): UserError {
  const cause = claimant
    ? `${claimant.url} claims to be it, but its author's write access could not be confirmed. Have someone with write access post it again, and use a token with write access`
    : 'Restore that comment';
  return new UserError(
    `The body of ${name} continues in comments, and part ${part} is missing. ${cause}, or remove the "continued" marker from the body.`,
  );
}
