import { type ItemRef, itemName } from '../../core/references.ts';
import { delimit, paragraphs } from '../../core/template.ts';
import { truncate } from '../../core/text.ts';
import { GitHubError } from '../../github/errors.ts';
import { getIssueFamily } from '../../github/issue.ts';
import type { IssueComment } from '../../github/issue-comments.ts';
import { writeAccessChecker } from '../../github/permissions.ts';
import { familyForPrompt, issueForPrompt } from '../../pipeline/issue-text/prompt.ts';
import type { Services } from '../../pipeline/services.ts';
import { readIssue, readIssueComments, type WholeIssue } from '../../pipeline/subject/issue.ts';
import { isStageComment } from './comments.ts';

const COMMENTS_CHARACTERS = 80_000;
const COMMENT_CHARACTERS = 40_000;

export interface Discussion {
  issue: WholeIssue;
  /** Only ours and those of people with write access: a plan holds commands, and a comment steers a session. */
  comments: IssueComment[];
  /** The issue, its family and the team's comments, as a session reads them. */
  prompt: string;
}

export async function readDiscussion(services: Services, ref: ItemRef): Promise<Discussion> {
  const issue = await readIssue(services, ref);
  const [all, family] = await Promise.all([
    readIssueComments(services, issue.ref),
    getIssueFamily(await services.github(), issue.ref),
  ]);
  const comments = await trusted(services, issue.ref, all);
  const remarks = comments.filter(
    ({ id, body }) => !isStageComment(body) && !issue.parts.some((part) => part.id === id),
  );
  const prompt = paragraphs(familyForPrompt(family), issueForPrompt('issue', issue), ...newestThatFit(remarks));
  return { issue, comments, prompt };
}

export function hasCriteria({ body }: WholeIssue): boolean {
  return /^ {0,3}(?:#{1,6}[ \t]+|\*\*)[^\n\p{L}]{0,12}acceptance criteria/imu.test(body);
}

async function trusted(services: Services, ref: ItemRef, all: IssueComment[]): Promise<IssueComment[]> {
  if (!(await services.token())) return [];
  const isWriter = writeAccessChecker(await services.github(), ref.repo);
  // A token that may only read is not told who may write.
  const unknown = (error: unknown): boolean => {
    if (error instanceof GitHubError && error.status === 403) return false;
    throw error;
  };
  const kept: IssueComment[] = [];
  for (const comment of all) if (comment.ours || (await isWriter(comment.author).catch(unknown))) kept.push(comment);
  if (kept.length < all.length) {
    const ignored = `${all.length - kept.length} of the ${all.length} comments on ${itemName(ref)}`;
    services.log.info(`Ignoring ${ignored}: their authors are not known to have write access.`);
  }
  return kept;
}

function newestThatFit(comments: IssueComment[]): string[] {
  const blocks: string[] = [];
  let room = COMMENTS_CHARACTERS;
  for (const { body, author = '' } of comments.toReversed()) {
    const block = delimit('team_comment', truncate(body, COMMENT_CHARACTERS), { author });
    room -= block.length;
    if (room < 0) break;
    blocks.push(block);
  }
  return blocks.reverse();
}
