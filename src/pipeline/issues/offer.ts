import { UserError } from '../../core/errors.ts';
import { type RepoRef, repoName } from '../../core/references.ts';
import { plural, truncate } from '../../core/text.ts';
import type { GitHub } from '../../github/client.ts';
import { MAX_BODY_CHARACTERS } from '../../github/comments.ts';
import { GitHubError } from '../../github/errors.ts';
import { createIssue, findRecentIssue, type IssueDraft } from '../../github/issues.ts';
import { HOW_TO_SIGN_IN } from '../../github/token.ts';
import { askOrQuit, canPrompt } from '../../terminal/confirm.ts';
import { withLease } from '../lease.ts';
import type { CacheOptions } from '../result-cache.ts';
import type { Services } from '../services.ts';
import { dropExistingAsAsked, type IssueOptions, issueTitle } from './dedupe.ts';

export type { IssueDraft };

type OfferOptions = IssueOptions & CacheOptions & { yes: boolean };

/** Call it before anything is spent. */
export function requireIssueConsent({ streams }: Services, { yes }: { yes: boolean }): void {
  if (yes || canPrompt(streams)) return;
  throw new UserError('--create-issues asks about each issue, and there is no terminal. Pass --yes to open them all.');
}

/** Where issues will be opened. Call it before anything is spent. */
export async function requireIssueTarget(services: Services, repo: RepoRef | undefined): Promise<RepoRef> {
  if (!repo) throw new UserError('--create-issues needs a repository on GitHub. Name it, such as owner/repo.');
  if (!(await services.token())) throw new UserError(`--create-issues needs a token: ${HOW_TO_SIGN_IN}.`);
  return repo;
}

/** Shows each draft and asks, or with `yes` opens them all. */
export async function offerIssues(
  services: Services,
  repo: RepoRef,
  drafts: IssueDraft[],
  options: OfferOptions,
): Promise<void> {
  requireIssueConsent(services, options);
  if (drafts.length === 0) return services.log.info('There is no issue to open.');
  const claim = { repo, key: 'issues', doing: `opening issues in ${repoName(repo)}`, wait: true };
  await withLease(services, claim, async () => {
    // The run that was waited for may have opened some of them.
    const { fresh } = await dropExistingAsAsked(services, repo, drafts, ({ title }) => title, options);
    await openEach(services, repo, fresh, options);
  });
}

async function openEach(services: Services, repo: RepoRef, drafts: IssueDraft[], options: OfferOptions): Promise<void> {
  const { log, secrets } = services;
  let opened = 0;
  for (const [index, { title, body }] of drafts.entries()) {
    const draft = {
      title: issueTitle(secrets.redact(title)),
      body: truncate(secrets.redact(body), MAX_BODY_CHARACTERS),
    };
    const choice = options.yes ? 'yes' : await choose(services, repo, draft, `${index + 1}/${drafts.length}`);
    if (choice === 'quit') break;
    if (choice === 'no') continue;
    log.info(`Opened ${await openOnce(await services.github(), repo, draft)}`);
    opened++;
  }
  log.info(
    drafts.length === 0 ? 'There is no issue to open.' : `Opened ${opened} of ${plural(drafts.length, 'issue')}.`,
  );
}

function choose(
  { progress, streams, signal }: Services,
  repo: RepoRef,
  { title, body }: IssueDraft,
  position: string,
): Promise<'yes' | 'no' | 'quit'> {
  progress.stop();
  const question = `\n[${position}] ${title}\n\n${body.trim()}\n\nOpen this issue in ${repoName(repo)}?`;
  return askOrQuit(streams, question, signal);
}

/** GitHub may have opened the issue even though its answer was lost. */
async function openOnce(github: GitHub, repo: RepoRef, draft: IssueDraft, retries = 2): Promise<string> {
  try {
    return await createIssue(github, repo, draft);
  } catch (error) {
    if (!(error instanceof GitHubError && error.outcomeUnknown)) throw error;
    const url = await findRecentIssue(github, repo, draft);
    if (url) return url;
    if (retries === 0) throw error;
    return openOnce(github, repo, draft, retries - 1);
  }
}
