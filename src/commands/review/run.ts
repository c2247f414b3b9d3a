import { UserError } from '../../core/errors.ts';
import { once } from '../../core/once.ts';
import { repoName } from '../../core/references.ts';
import type { Analysis, Report } from '../../core/report.ts';
import { isWorthKeeping, withUnchecked } from '../../findings/verdict.ts';
import { ResultSlot } from '../../pipeline/analyze.ts';
import { resolveKnowledge } from '../../pipeline/context/resolve.ts';
import { resolveModels } from '../../pipeline/models.ts';
import { exitCodeOf, printCapture, printReport, reportOf, wasAllReused } from '../../pipeline/outcome.ts';
import { passOptionsOf } from '../../pipeline/review/scope.ts';
import type { Services } from '../../pipeline/services.ts';
import { confirmDirtyTree, requireCheckout } from '../../pipeline/subject/local.ts';
import { localWorkSubject } from '../../pipeline/subject/local-work.ts';
import { pullRequestRef, pullRequestSubject } from '../../pipeline/subject/pull-request.ts';
import type { ChangeSubject } from '../../pipeline/subject/subject.ts';
import type { FreshReview, ReviewRequest } from './fresh.ts';
import { postFlagOf, type ReviewOptions, refuseConflicts, rulesUseOf, type SubjectOptions } from './options.ts';

/** What to review. It is known before the config file is read, because it decides which copy of that file counts. */
export async function reviewSubject(
  services: Services,
  written: string | undefined,
  options: SubjectOptions,
): Promise<ChangeSubject> {
  const { base, staged, local, force } = options;
  if (base !== undefined || staged) {
    if (written === undefined) return localWorkSubject(services, options);
    throw new UserError(
      `${staged ? '--staged' : '--base'} reviews this checkout, so it takes no pull request. Drop one of them.`,
    );
  }
  if (written === undefined && !local) {
    throw new UserError(
      'Name a pull request, such as owner/repo#123, or review this checkout with --base <ref>, --staged or --local.',
    );
  }
  if (local) {
    const consequence = 'They are not part of the pull request, and only --base <ref> would review them.';
    await confirmDirtyTree(services, await requireCheckout(services, '--local'), { force, consequence });
  }
  services.progress.stage('Reading the pull request');
  return pullRequestSubject(services, await pullRequestRef(services, written, local), local);
}

export async function runReview(services: Services, subject: ChangeSubject, options: ReviewOptions): Promise<number> {
  refuseConflicts(options);
  const preview = options.dryRun || options.printPrompt;
  const [models, facts, knowledge] = await Promise.all([
    resolveModels(services, options, preview ? 'preview' : rulesUseOf(options, services.env)),
    subject.facts(),
    resolveKnowledge(services, subject.workspace, options, subject.repo),
  ]);
  const inputs = { facts, passes: passOptionsOf(options) };
  const slot = new ResultSlot<Analysis>(services, options, {
    command: 'review',
    subject: subject.label,
    inputs,
    models,
    knowledge,
  });
  const request: ReviewRequest = { services, subject, models, knowledge, slot, ...inputs };
  const fresh = once(async (): Promise<FreshReview> => (await import('./fresh.ts')).prepareReview(request));
  if (preview) {
    await (await import('./preview.ts')).printPreview(request, await fresh(), options);
    return 0;
  }

  // A finding that an earlier review left open holds a gate too, whether or not this run posts.
  const remembers = postFlagOf(options) || (options.failOn && subject.pull && (await services.token()));
  const history = remembers
    ? await (await import('./post/history.ts')).History.open(services, subject, async (questions) =>
        (await fresh()).followUp(questions),
      )
    : undefined;
  const poster =
    history && postFlagOf(options) ? new (await import('./post/poster.ts')).Poster(services, history) : undefined;
  const { result, hit } = await slot.obtain(async () => (await fresh()).analyse(), isWorthKeeping);
  const analysis = withUnchecked(result, knowledge.unchecked);
  const cached = hit || wasAllReused(analysis);
  const heading = {
    subject: subject.label,
    title: facts.title || undefined,
    commit_sha: facts.head,
    cached,
    knowledge,
    notices: await subject.notices?.(),
  };
  const reportOn = (found: Analysis): Report => reportOf(services, found, { command: 'review', ...heading }, options);
  const withHistory = await history?.look(analysis).catch(async (error: unknown) => {
    // What was paid for is shown, even if GitHub fails now.
    if (!services.signal.aborted) await printReport(services, reportOn(analysis), options.format);
    throw error;
  });
  const counted = withHistory?.analysis ?? analysis;
  const report = reportOn(counted);
  // JSON is one document, so it waits for the proposals. People get the report at once.
  if (options.format !== 'json') await printReport(services, report, options.format);
  await poster?.postReview(analysis, (found) => ({ ...reportOn(found), usage: models.meter.usage() }), options);
  const capture = cached || options.noCapture ? undefined : await (await fresh()).capture(counted);
  if (options.format === 'json')
    await printReport(services, { ...report, usage: models.meter.usage(), capture }, 'json');
  if (capture)
    await printCapture(services, subject.repo ? repoName(subject.repo) : subject.label, capture, options.format);
  if (capture) await poster?.postProposals(capture, analysis.model);
  return exitCodeOf(services, counted, options.failOn);
}
