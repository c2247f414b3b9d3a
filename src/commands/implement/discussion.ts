import { itemName } from '../../core/references.ts';
import { delimit, paragraphs } from '../../core/template.ts';
import type { Commit } from '../../git/work/worktree.ts';
import type { Comment } from '../../github/comments.ts';
import { getIssueFamily, type Issue, type IssueFamily } from '../../github/issue.ts';
import { getIssueStanding } from '../../github/issue-standing.ts';
import type { Review } from '../../github/objections.ts';
import { noteBlock } from '../../pipeline/change/briefing.ts';
import { familyForPrompt, issueForPrompt } from '../../pipeline/issue-text/prompt.ts';
import type { Services } from '../../pipeline/services.ts';
import { knownWriters, readIssue, readIssueComments, type WholeIssue } from '../../pipeline/subject/issue.ts';
import { commentBlocks, trustedComments } from '../../pipeline/subject/team-comments.ts';
import { readReply } from '../../report/comment/reply.ts';
import { type Assignment, isIssue, slugOf } from './assignment.ts';
import { isStageComment } from './comments.ts';
import type { Plan } from './state.ts';

type IsWriter = (login?: string) => Promise<boolean>;

export interface Discussion {
  /** Undefined for a task. */
  issue: WholeIssue | undefined;
  request: { title: string; body: string };
  /** Such as `acme/shop#12`. */
  label: string;
  slug: string;
  /** The request, and an issue's family, as a session reads them. */
  asked: string;
  /** Only ours and those of people with write access: a plan holds commands, and a comment steers a session. */
  comments: Comment[];
  /** The team's on the pull request, for context: `address` acts on them. */
  reviews: Review[];
  /** The user's, of this run and of earlier ones. */
  notes: string[];
}

export async function readDiscussion(services: Services, assignment: Assignment, note = ''): Promise<Discussion> {
  const common = { slug: slugOf(assignment), reviews: [], notes: note ? [note] : [] };
  if (!isIssue(assignment)) {
    const asked = delimit('issue', assignment.body);
    return { ...common, issue: undefined, request: assignment, label: 'the task', asked, comments: [] };
  }
  const issue = await readIssue(services, assignment);
  const [all, family] = await Promise.all([
    readIssueComments(services, issue.ref),
    getIssueFamily(await services.github(), issue.ref),
  ]);
  const isWriter = await knownWriters(services, issue.ref);
  const comments = await trustedComments(services, issue.ref, all, isWriter);
  const relatives = familyForPrompt(family && (await trustedFamily(services, family, isWriter)));
  const asked = paragraphs(relatives, issueForPrompt('issue', issue));
  return { ...common, issue, request: issue, label: itemName(issue.ref), asked, comments };
}

/** The comments that are neither our own record of the work nor part of the issue's body. */
export function remarksOf({ comments, issue }: Discussion): Comment[] {
  const isPart = (id: number): boolean => issue?.parts.some((part) => part.id === id) ?? false;
  return comments.filter(
    ({ id, body }) => !isStageComment(body) && !isPart(id) && readReply(body)?.state !== 'working',
  );
}

/** What has been said beyond the request itself. */
export function decisionsOf(discussion: Discussion): string {
  return paragraphs(
    commentBlocks(remarksOf(discussion)),
    commentBlocks(discussion.reviews, { limit: 20_000, tag: 'team_review' }),
    noteBlock(discussion.notes.join('\n\n')),
  );
}

export function promptOf(discussion: Discussion): string {
  return paragraphs(discussion.asked, decisionsOf(discussion));
}

export function hasCriteria({ body }: { body: string }): boolean {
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

/** The data that every session after the planning starts from. */
export function briefing(discussion: Discussion, plan: Plan | undefined, commits: Commit[]): string[] {
  const log = commits.slice(-200).map(({ id, subject }) => `${id.slice(0, 12)} ${subject}`);
  return [
    promptOf(discussion),
    delimit('plan', plan?.text ?? ''),
    delimit('commits_on_this_branch', log.join('\n')),
  ].filter(Boolean);
}
