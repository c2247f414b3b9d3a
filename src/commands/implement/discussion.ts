import { type ItemRef, itemName } from '../../core/references.ts';
import { delimit, paragraphs } from '../../core/template.ts';
import { truncate } from '../../core/text.ts';
import type { Commit } from '../../git/work/worktree.ts';
import type { Comment } from '../../github/comments.ts';
import { getIssueFamily, type Issue, type IssueFamily } from '../../github/issue.ts';
import { getIssueStanding } from '../../github/issue-standing.ts';
import { familyForPrompt, issueForPrompt } from '../../pipeline/issue-text/prompt.ts';
import type { Services } from '../../pipeline/services.ts';
import { knownWriters, readIssue, readIssueComments, type WholeIssue } from '../../pipeline/subject/issue.ts';
import { isStageComment } from './comments.ts';
import type { Plan } from './state.ts';

const COMMENTS_CHARACTERS = 80_000;
const COMMENT_CHARACTERS = 40_000;

type IsWriter = (login?: string) => Promise<boolean>;

export interface Discussion {
  issue: WholeIssue;
  /** Only ours and those of people with write access: a plan holds commands, and a comment steers a session. */
  comments: Comment[];
  /** The issue, its family and the team's comments, as a session reads them. */
  prompt: string;
}

export async function readDiscussion(services: Services, ref: ItemRef): Promise<Discussion> {
  const issue = await readIssue(services, ref);
  const [all, family] = await Promise.all([
    readIssueComments(services, issue.ref),
    getIssueFamily(await services.github(), issue.ref),
  ]);
  const isWriter = await knownWriters(services, issue.ref);
  const comments = await trustedComments(services, issue.ref, all, isWriter);
  const remarks = comments.filter(
    ({ id, body }) => !isStageComment(body) && !issue.parts.some((part) => part.id === id),
  );
  const relatives = familyForPrompt(family && (await trustedFamily(services, family, isWriter)));
  const prompt = paragraphs(relatives, issueForPrompt('issue', issue), ...newestThatFit(remarks));
  return { issue, comments, prompt };
}

export function hasCriteria({ body }: WholeIssue): boolean {
  return /^ {0,3}(?:#{1,6}[ \t]+|\*\*)[^\n\p{L}]{0,12}acceptance criteria/imu.test(body);
}

/** Nobody chose the parent and the siblings for this run, so their words count only when they are the team's. */
async function trustedFamily(
  services: Services,
  { parent, siblings }: IssueFamily,
  isWriter: IsWriter,
): Promise<IssueFamily> {
  const isTeams = async ({ ref, author }: Issue): Promise<boolean> => {
    if (!(await isWriter(author))) return false;
    const { hands } = await getIssueStanding(await services.github(), ref);
    return (await Promise.all(hands.map(({ login }) => isWriter(login)))).every(Boolean);
  };
  const vet = async (issue: Issue): Promise<Issue> => {
    if (await isTeams(issue)) return issue;
    services.log.info(
      `Ignoring the text of ${itemName(issue.ref)}: its author or editor is not known to have write access.`,
    );
    return { ...issue, title: '(not shown)', body: '' };
  };
  return { parent: await vet(parent), siblings: await Promise.all(siblings.map(vet)) };
}

async function trustedComments(
  services: Services,
  ref: ItemRef,
  all: Comment[],
  isWriter: IsWriter,
): Promise<Comment[]> {
  const kept: Comment[] = [];
  for (const comment of all) if (comment.ours || (await isWriter(comment.author))) kept.push(comment);
  if (kept.length < all.length) {
    const ignored = `${all.length - kept.length} of the ${all.length} comments on ${itemName(ref)}`;
    services.log.info(`Ignoring ${ignored}: their authors are not known to have write access.`);
  }
  return kept;
}

function newestThatFit(comments: Comment[]): string[] {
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

/** The data that every session after the planning starts from. */
export function briefing({ prompt }: Discussion, plan: Plan | undefined, commits: Commit[]): string[] {
  const log = commits.slice(-200).map(({ id, subject }) => `${id.slice(0, 12)} ${subject}`);
  return [prompt, delimit('plan', plan?.text ?? ''), delimit('commits_on_this_branch', log.join('\n'))].filter(Boolean);
}
