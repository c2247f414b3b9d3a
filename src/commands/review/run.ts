import { UserError } from '../../core/errors.ts';
import { isSource } from '../../core/file-kinds.ts';
import { once } from '../../core/once.ts';
import type { Analysis, Capture, Report } from '../../core/report.ts';
import { plural } from '../../core/text.ts';
import { isWorthKeeping, withUnchecked } from '../../findings/verdict.ts';
import type { Outcome, Rendered, Run } from '../../pipeline/job.ts';
import { exitCodeOf, printFindings, printReport, reportOf } from '../../pipeline/outcome.ts';
import type { Provable } from '../../pipeline/review/analyse.ts';
import type { FollowUp } from '../../pipeline/review/follow-up.ts';
import { passOptionsOf } from '../../pipeline/review/scope.ts';
import { runPipeline } from '../../pipeline/run.ts';
import type { Services } from '../../pipeline/services.ts';
import { confirmDirtyTree, requireCheckout } from '../../pipeline/subject/local.ts';
import { localWorkSubject } from '../../pipeline/subject/local-work.ts';
import { pullRequestRef, pullRequestSubject } from '../../pipeline/subject/pull-request.ts';
import type { ChangeSubject } from '../../pipeline/subject/subject.ts';
import {
  postFlagOf,
  type Reviewed,
  type ReviewOptions,
  refuseConflicts,
  rulesUseOf,
  type SubjectOptions,
} from './options.ts';
import type { History } from './post/history.ts';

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

export async function runReview(services: Services, change: ChangeSubject, options: ReviewOptions): Promise<number> {
  refuseConflicts(options);
  const isPreview = options.dryRun || options.printPrompt;
  const load = (): Promise<typeof import('../../pipeline/review/analyse.ts')> =>
    import('../../pipeline/review/analyse.ts');
  const wantsProofs = options.prove && options.engine !== 'rules' && !isPreview;
  const proves = wantsProofs && (await (await import('./proving.ts')).mayProve(services, change, options));
  const environment = once(async () => (await import('./proving.ts')).environmentOf(services, change, options));
  let history: History | undefined;
  const proving: Provable['proving'] = async () => ({
    environment: await environment(),
    earlier: history?.proven ?? [],
  });
  const find = async (): Promise<Reviewed> => {
    const facts = await change.facts();
    return { ...change, facts, source: facts.pullRequest, proving: proves ? proving : undefined };
  };
  const ended = await runPipeline(services, options, {
    command: 'review',
    rules: isPreview ? 'preview' : rulesUseOf(options, services.env),
    subject: { find, place: change },
    inputs: ({ facts }) => ({ facts, passes: passOptionsOf(options), ...(proves && { project: options.project }) }),
    load,
    preview: isPreview ? async (context) => (await import('./preview.ts')).printPreview(context) : undefined,
    async prepare(_run, context): Promise<History | undefined> {
      // A finding that an earlier review left open holds a gate too, whether or not this run posts.
      if (!postFlagOf(options) && !((options.failOn || proves) && change.pull && (await services.token())))
        return undefined;
      const followUp: FollowUp = async (questions) => (await load()).followUpIn(await context())(questions);
      history = await (await import('./post/history.ts')).History.open(
        services,
        change,
        followUp,
        proves ? environment : undefined,
      );
      return history;
    },
    isWorthKeeping,
    render,
  });
  return ended?.exitCode ?? 0;
}

async function render(
  { result, cached }: Outcome<Analysis>,
  run: Run<ReviewOptions, Reviewed>,
  history: History | undefined,
): Promise<Rendered> {
  const { services, options, subject, models, sources } = run;
  const analysis = withUnchecked(result, sources.unchecked);
  const heading = {
    command: 'review' as const,
    subject: subject.label,
    title: subject.facts.title || undefined,
    commit_sha: subject.facts.head,
    cached,
    knowledge: sources,
    notices: [...((await subject.notices?.()) ?? []), ...(subject.proving ? [] : hintsToProve(analysis))],
  };
  if (subject.proving) await (await import('../../pipeline/prove/kept.ts')).keepProofs(services, analysis.findings);
  const reportOn = (found: Analysis): Report =>
    reportOf(services, found, { ...heading, cost: models.meter.cost() }, options);
  const view = await history?.look(analysis).catch(async (error: unknown) => {
    // What was paid for is shown, even if GitHub fails now.
    if (!services.signal.aborted) await printReport(services, reportOn(analysis), options.format);
    throw error;
  });
  const counted = view?.analysis ?? analysis;
  const printProposals = await printFindings(run, reportOn(counted));
  const poster =
    history && postFlagOf(options) ? new (await import('./post/poster.ts')).Poster(services, history) : undefined;
  await poster?.postReview(analysis, (found) => ({ ...reportOn(found), usage: models.meter.usage() }), options);
  let proposed: Capture | undefined;
  return {
    findings: counted.findings,
    async withProposals(capture): Promise<void> {
      proposed = capture;
      await printProposals(capture);
    },
    async finish(): Promise<number> {
      if (proposed) await poster?.postProposals(proposed, analysis.model);
      return exitCodeOf(services, counted, options.failOn);
    },
  };
}

function hintsToProve({ findings }: Analysis): string[] {
  const { length } = findings.filter(
    ({ remark, severity, file, confirmed_by, claim_check }) =>
      !remark && severity !== 'INFO' && isSource(file) && !confirmed_by?.includes('rules') && claim_check !== 'refuted',
  );
  const hint = `No code was run: "verified" means traced by reading. --prove would try to reproduce ${plural(length, 'finding')}.`;
  return length > 0 ? [hint] : [];
}
