import { UserError } from '../../core/errors.ts';
import { type ItemRef, itemName, parseItemRef, repoFromName } from '../../core/references.ts';
import { type Comment, Conversation } from '../../github/comments.ts';
import { GitHubError } from '../../github/errors.ts';
import { getIssue, type Issue } from '../../github/issue.ts';
import { writeAccessChecker } from '../../github/permissions.ts';
import { readOpening } from '../issue-text/continuation.ts';
import { rejoinBody } from '../issue-text/rejoin.ts';
import type { Services } from '../services.ts';
import { remoteRepos, requireCheckout } from './local.ts';

export type IssueAccess = Pick<Services, 'github' | 'token'>;

/** An issue whose `body` is all of it. */
export interface WholeIssue extends Issue {
  /** The comments that its body continues in. */
  parts: Comment[];
}

/** The issue that a command was given. A bare number belongs to `GITHUB_REPOSITORY`, or with `--local` to `origin`. */
export async function issueRef(services: Services, written: string | undefined, local: boolean): Promise<ItemRef> {
  if (written === undefined) throw new UserError('Name an issue, such as owner/repo#123.');
  const origin = local
    ? (await remoteRepos(services, await requireCheckout(services, '--local'))).get('origin')
    : undefined;
  const defaultRepo = repoFromName(services.env.GITHUB_REPOSITORY ?? '') ?? origin;
  return parseItemRef(written, 'issues', { serverUrl: services.host.serverUrl, defaultRepo });
}

/** One request, unless the body continues in comments. */
export async function readIssue(access: IssueAccess, ref: ItemRef): Promise<WholeIssue> {
  const issue = await getIssue(await access.github(), ref);
  const opening = readOpening(issue.body);
  if (!opening) return { ...issue, parts: [] };
  const comments = await readIssueComments(access, issue.ref);
  return { ...issue, ...(await rejoinBody(itemName(ref), opening, comments, await knownWriters(access, issue.ref))) };
}

/** Oldest first, continuation comments included. */
export async function readIssueComments(access: IssueAccess, ref: ItemRef): Promise<Comment[]> {
  const conversation = new Conversation(await access.github(), ref, 'issue');
  return (await access.token()) ? conversation.read() : conversation.readWithoutToken();
}

/** Only a writer may ask who else is one. For any other reader nobody is known to be. */
export async function knownWriters(access: IssueAccess, ref: ItemRef): Promise<(login?: string) => Promise<boolean>> {
  if (!(await access.token())) return async () => false;
  const isWriter = writeAccessChecker(await access.github(), ref.repo);
  return (login) =>
    isWriter(login).catch((error: unknown) => {
      if (error instanceof GitHubError && error.status === 403 && !error.rateLimited) return false;
      throw error;
    });
}
