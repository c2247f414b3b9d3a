// What the team has said on an issue or a pull request.
import { type ItemRef, itemName } from '../../core/references.ts';
import { delimit, paragraphs } from '../../core/template.ts';
import { truncate } from '../../core/text.ts';
import type { Comment } from '../../github/comments.ts';
import type { Issue } from '../../github/issue.ts';
import { looksOurs } from '../../report/footer.ts';
import type { Services } from '../services.ts';
import { knownWriters, readIssueComments } from './issue.ts';

const COMMENTS_CHARACTERS = 80_000;
const COMMENT_CHARACTERS = 40_000;

/** This program's own, and those of people with write access. The account alone does not tell: all workflows share one. */
export async function trustedComments<T extends Pick<Comment, 'body' | 'author'> & { ours?: boolean }>(
  services: Services,
  ref: ItemRef,
  all: T[],
  isWriter: (login?: string) => Promise<boolean>,
): Promise<T[]> {
  const kept: T[] = [];
  for (const comment of all)
    if ((comment.ours && looksOurs(comment.body)) || (await isWriter(comment.author))) kept.push(comment);
  if (kept.length < all.length) {
    const ignored = `${all.length - kept.length} of the ${all.length} comments on ${itemName(ref)}`;
    services.log.info(`Ignoring ${ignored}: their authors are not known to have write access.`);
  }
  return kept;
}

/** The newest that fit, oldest first, as data for a prompt. */
export function commentBlocks(
  comments: Pick<Comment, 'body' | 'author'>[],
  { limit = COMMENTS_CHARACTERS, tag = 'team_comment' } = {},
): string {
  const blocks: string[] = [];
  let room = limit;
  for (const { body, author = '' } of comments.toReversed()) {
    const text = truncate(body.replace(/^<!-- planwerk.*?-->$/gms, '').trim(), Math.min(COMMENT_CHARACTERS, limit / 2));
    // It may have been posted with a person's token, and has none of their authority.
    const block = looksOurs(body) ? delimit('earlier_assistant_comment', text) : delimit(tag, text, { author });
    room -= block.length;
    if (room < 0) break;
    blocks.push(block);
  }
  return paragraphs(...blocks.reverse());
}

/** What people with write access have written on an issue, where a decision may amend its text. */
export async function decisionsOn(services: Services, { ref, commentCount }: Issue, limit?: number): Promise<string> {
  if (commentCount === 0) return '';
  const written = (await readIssueComments(services, ref)).filter(({ body }) => !looksOurs(body));
  return commentBlocks(await trustedComments(services, ref, written, await knownWriters(services, ref)), { limit });
}
