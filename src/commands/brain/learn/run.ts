import { UserError } from '../../../core/errors.ts';
import { parseRepoRef, type RepoRef, repoName } from '../../../core/references.ts';
import { isDate, plural, renderJson } from '../../../core/text.ts';
import { type RecentPulls, readFeedback } from '../../../github/feedback.ts';
import { writeAccessChecker } from '../../../github/permissions.ts';
import { HOW_TO_SIGN_IN } from '../../../github/token.ts';
import { resolveWiki, type WikiOptions, type WikiOutcome } from '../../../pipeline/context/wiki.ts';
import { type Outcome, outcomesOf } from '../../../pipeline/feedback/fates.ts';
import type { Services } from '../../../pipeline/services.ts';
import { Workspace } from '../../../pipeline/workspace.ts';
import { changeWiki, commitMessage } from '../../../pipeline/write-back/change.ts';
import type { PageEdit } from '../../../pipeline/write-back/edit.ts';
import { type Consent, requireConsent } from '../../../pipeline/write-back/gate.ts';
import { recurring } from './memory.ts';
import { proposeNotes } from './propose.ts';
import { type LearnReport, renderLearned } from './render.ts';
import { keepsBeingDismissed, tally } from './tally.ts';

export interface LearnOptions extends RecentPulls, Pick<WikiOptions, 'wikiRepo'> {
  json: boolean;
  apply: boolean;
  yes: boolean;
}

/** 1 when a note that was to be written was skipped. */
export async function learn(services: Services, written: string, options: LearnOptions): Promise<number> {
  const repo = parseRepoRef(written, services.host.serverUrl);
  const consent = { yes: options.yes, interactive: true };
  await refuseEarly(services, options, consent);
  const { pulls, outcomes } = await readOutcomes(services, repo, options);
  const patterns = tally(outcomes);
  const dismissed = patterns.filter(keepsBeingDismissed);
  const patternless = recurring(
    patterns.find(({ pattern }) => pattern === null)?.rejections ?? [],
    services.secrets.redact,
  );
  const hasLessons = dismissed.length + patternless.length > 0;
  const always = { wiki: hasLessons, noWiki: false, wikiRepo: options.wikiRepo, wikiRef: undefined };
  const wiki = await resolveWiki(services, new Workspace(services.cwd), always, repo);
  const proposals = hasLessons ? await proposeNotes(services, repo, wiki, dismissed, patternless) : [];
  const report = {
    version: 1,
    repo: repoName(repo),
    since: options.since ?? null,
    pull_requests: pulls,
    findings: outcomes.length,
    patterns,
    proposals: proposals.map(({ edit: _edit, ...proposal }) => proposal),
  } satisfies LearnReport;
  services.print(options.json ? renderJson(report) : renderLearned(report));

  const edits = proposals.flatMap(({ edit }) => edit ?? []);
  if (edits.length === 0) return 0;
  if (options.apply) return writeNotes(services, wiki, edits, repo, consent);
  services.log.info(`Nothing was changed. --apply writes ${plural(edits.length, 'page')} to the wiki.`);
  return 0;
}

async function refuseEarly(services: Services, { since, limit, apply }: LearnOptions, consent: Consent): Promise<void> {
  if (since !== undefined && !isDate(since)) {
    throw new UserError('--since must be a day written yyyy-mm-dd, such as 2026-01-31.');
  }
  if (limit < 1) throw new UserError('--limit must be 1 or more.');
  if (apply) requireConsent(services, consent);
  else if (consent.yes) services.log.warn('Nothing is written without --apply.');
  if (!(await services.token())) {
    throw new UserError(`brain learn needs a token, to ask GitHub who has write access: ${HOW_TO_SIGN_IN}.`);
  }
}

async function readOutcomes(
  services: Services,
  repo: RepoRef,
  recent: RecentPulls,
): Promise<{ pulls: number; outcomes: Outcome[] }> {
  const github = await services.github();
  const canWrite = writeAccessChecker(github, repo);
  const byPull: Outcome[][] = [];
  services.progress.stage(`Reading the review threads of ${repoName(repo)}`);
  for await (const pull of readFeedback(github, repo, recent)) byPull.push(await outcomesOf(pull, canWrite));
  if (recent.since !== undefined && byPull.length === recent.limit) {
    services.log.warn(`--limit ${recent.limit} was reached. Raise it to read everything since ${recent.since}.`);
  }
  return { pulls: byPull.length, outcomes: byPull.flat() };
}

async function writeNotes(
  services: Services,
  outcome: WikiOutcome,
  edits: PageEdit[],
  repo: RepoRef,
  consent: Consent,
): Promise<number> {
  const wiki = outcome.wiki ?? outcome.absent;
  if (!wiki) throw new UserError('The notes cannot be written without the wiki.');
  const describe = (applied: PageEdit[]): string =>
    commitMessage(`Add ${plural(applied.length, 'note')} on dismissed findings`, repoName(repo), applied);
  const { skipped } = await changeWiki(services, { wiki, edits, describe }, consent);
  return skipped.length > 0 ? 1 : 0;
}
