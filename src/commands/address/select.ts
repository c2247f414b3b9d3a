import { answeredMentions, readReply } from '../../report/comment/reply.ts';
import { names } from './conversation.ts';
// Which threads a run takes, and which of their comments the model may read.

import { UserError } from '../../core/errors.ts';
import { groupBy } from '../../core/group.ts';
import type { Log } from '../../core/log.ts';
import { once } from '../../core/once.ts';
import { type RepoRef, repoName } from '../../core/references.ts';
import { oneLine, truncate } from '../../core/text.ts';
import type { GitHub } from '../../github/client.ts';
import type { Comment } from '../../github/comments.ts';
import { GitHubError } from '../../github/errors.ts';
import { writeAccessChecker } from '../../github/permissions.ts';
import type { ReviewThread } from '../../github/threads.ts';
import type { Runtime } from '../../pipeline/services.ts';
import { ask } from '../../terminal/confirm.ts';
import { type Mark, marksInComment } from './records.ts';

const MAX_COMMENT_CHARACTERS = 16_000;

export interface Request {
  thread: ReviewThread;
  /** Those that the model is given, our earlier replies among them. */
  comments: Comment[];
  /** The id of the newest of them that is not such a reply. */
  last: number;
  /** How many were kept from the model. */
  withheld: number;
  named: boolean;
}

/** A request that an earlier run dealt with. */
export interface Earlier extends Request {
  mark: Mark;
  replied: boolean;
  /** Its entry in a posted report. */
  reported: Mark | undefined;
}

export interface Selection {
  open: Request[];
  earlier: Earlier[];
  /** Opened by someone without write access. */
  untrusted: ReviewThread[];
}

export interface Criteria {
  /** The values of `--thread`. */
  named: string[];
  /** Whether threads that are not named are considered. */
  others: boolean;
  includeResolved: boolean;
  /** A person reads each thread and chooses. */
  attended: boolean;
  canWrite(login: string | undefined): Promise<boolean>;
  /** From the branch's commits, and from posted reports. */
  committed: Mark[];
  reported: Mark[];
  /** The user's note answers the questions of earlier runs. */
  reopensAsked: boolean;
}

const FINDING = /^<!-- planwerk-agent-inline -->$/m;

export async function selectThreads(threads: ReviewThread[], criteria: Criteria): Promise<Selection> {
  const named = new Set(criteria.named.map((written) => findThread(threads, written)));
  const committed = groupBy(criteria.committed, ({ thread }) => thread);
  const reported = groupBy(criteria.reported, ({ thread }) => thread);
  const selection: Selection = { open: [], earlier: [], untrusted: [] };
  for (const thread of threads) {
    const isNamed = named.has(thread);
    if (!isNamed && (!criteria.others || isUnansweredFinding(thread.comments))) continue;
    const wanted = isNamed || !thread.resolved || criteria.includeResolved;
    // A run that was killed after resolving still owes its report.
    if (!wanted && !committed.has(thread.id) && !thread.comments.some(isReply)) continue;
    const request = await requestOf(thread, isNamed, criteria);
    if (!request) {
      if (wanted) selection.untrusted.push(thread);
      continue;
    }
    if (!isNamed && isUnansweredFinding(request.comments)) continue;
    if (!isNamed && answeredMentions(thread.comments).has(`discussion_r-${request.last}`)) continue;
    const covers = (mark: Mark): boolean => mark.thread === thread.id && mark.comment >= request.last;
    const reply = (await trustedMarks(thread.comments, criteria.canWrite)).findLast(covers);
    const report = reported.get(thread.id)?.findLast(covers);
    // The branch has the commit's id as it is now; a reply has the one from before any rebase.
    const mark = committed.get(thread.id)?.findLast(covers) ?? reply ?? report;
    const isAnswered = criteria.reopensAsked && mark?.outcome === 'asked' && wanted;
    if (mark && !isAnswered)
      selection.earlier.push({ ...request, mark, replied: reply !== undefined, reported: report });
    else if (wanted) selection.open.push(request);
  }
  return selection;
}

/** Anyone can type a marker, so it counts only from our own account or one with write access. */
export async function trustedMarks(comments: Comment[], canWrite: Criteria['canWrite']): Promise<Mark[]> {
  const marks: Mark[] = [];
  for (const comment of comments) {
    const found = marksInComment(comment.body);
    if (found && (comment.ours || (await canWrite(comment.author)))) marks.push(...found);
  }
  return marks;
}

async function requestOf(thread: ReviewThread, named: boolean, criteria: Criteria): Promise<Request | undefined> {
  const comments: Comment[] = [];
  const written = thread.comments.filter(({ body }) => readReply(body)?.state !== 'working');
  // A mention that is being answered vouches only for what stood there when it was written.
  const answering = thread.comments
    .map(({ ours, body }) => ours && readReply(body))
    .findLast((reply) => reply && reply.state === 'working');
  const mention = answering && thread.comments.find(({ id }) => `discussion_r-${id}` === answering.to);
  for (const comment of written) {
    const isVouchedFor = named && (!mention || `${comment.updatedAt}` < `${mention.createdAt}`);
    if (isVouchedFor || criteria.attended || isOurWriting(comment) || (await criteria.canWrite(comment.author)))
      comments.push(comment);
    else if (comment === thread.comments[0]) return undefined;
  }
  const asking = comments.filter((comment, index) => index === 0 || !isReply(comment));
  const last = asking.reduce((newest, { id }) => Math.max(newest, id), 0);
  return { thread, comments, last, withheld: written.length - comments.length, named };
}

export function isReply({ body }: Comment): boolean {
  return marksInComment(body) !== undefined || readReply(body) !== undefined;
}

/** The account alone does not tell: every workflow of a repository comments as the same bot. */
function isOurWriting(comment: Comment): boolean {
  return comment.ours && (isReply(comment) || FINDING.test(comment.body));
}

/** A thread of `review --inline` in which no person has said anything. */
function isUnansweredFinding([first, ...replies]: Comment[]): boolean {
  return FINDING.test(first?.body ?? '') && replies.every(isReply);
}

function findThread(threads: ReviewThread[], written: string): ReviewThread {
  const comment = Number(/(?:^|#|\/comments\/)(?:discussion_)?r?(\d+)$/.exec(written)?.[1]);
  const found = threads.find(({ id, comments }) => names(written, id) || comments.some(({ id }) => id === comment));
  if (found) return found;
  throw new UserError(
    `--thread ${written} is no review thread of this pull request. Give a thread's id, or the URL of a comment or a review; --dry-run lists them.`,
  );
}

/** Such as `src/cart.js:12-14`. */
export function placeOf({ id, path, lines }: ReviewThread): string {
  if (!path) return id.replace(/-.*/, '').replace(/^(pullrequest|issue)/, '');
  if (!lines) return path;
  return `${path}:${lines.first}${lines.last === lines.first ? '' : `-${lines.last}`}`;
}

/** Asking takes write access, which the author of a fork lacks. Such a run trusts nobody, and can still be told whom. */
export function accessChecker(github: GitHub, repo: RepoRef, log: Log): Criteria['canWrite'] {
  const canWrite = writeAccessChecker(github, repo);
  const warn = once(() =>
    log.warn(
      `The token cannot see who may write to ${repoName(repo)}, so only threads that you choose on a terminal or name with --thread are taken.`,
    ),
  );
  return (login) =>
    canWrite(login).catch((error: unknown) => {
      if (!(error instanceof GitHubError) || error.status !== 403 || error.rateLimited) throw error;
      warn();
      return false;
    });
}

/** Shows each thread as the model would get it, since choosing one vouches for all of its text. */
export async function chooseThreads(
  { streams, signal, progress, secrets }: Runtime,
  requests: Request[],
  canWrite: Criteria['canWrite'],
): Promise<Request[]> {
  progress.stop();
  const chosen: Request[] = [];
  for (const [index, request] of requests.entries()) {
    const { thread, comments } = request;
    const lines = [
      `\n(${index + 1}/${requests.length}) ${oneLine(placeOf(thread))}${thread.resolved ? ' (resolved)' : ''}`,
    ];
    for (const comment of comments) {
      const trusted = comment.ours || (await canWrite(comment.author));
      lines.push(`  ${comment.author ?? 'ghost'}${trusted ? '' : ' (no known write access)'}:`);
      lines.push(textOf(comment).replace(/^/gm, '  | '));
    }
    const answer = await ask(streams, secrets.redact(`${lines.join('\n')}\nAddress it? [y/N/q]`), signal);
    if (/^q(uit)?$/i.test(answer)) break;
    if (/^y(es)?$/i.test(answer)) chosen.push(request);
  }
  return chosen;
}

export function textOf({ body }: Comment): string {
  return truncate(body.replace(/^<!-- planwerk-agent.*-->$/gm, '').trim(), MAX_COMMENT_CHARACTERS);
}
