import type { RepoRef } from '../../core/references.ts';
import type { Analysis, Finding, Report } from '../../core/report.ts';
import { isWorthKeeping, stands, withUnchecked } from '../../findings/verdict.ts';
import { type Deduplicated, dropExistingAsAsked } from '../../pipeline/issues/dedupe.ts';
import { offerIssues } from '../../pipeline/issues/offer.ts';
import type { Outcome, Rendered } from '../../pipeline/job.ts';
import { exitCodeOf, printFindings, reportOf } from '../../pipeline/outcome.ts';
import { issueTarget, type RepositoryRun, wholeRepository } from '../../pipeline/repository-run.ts';
import { runPipeline } from '../../pipeline/run.ts';
import type { Services } from '../../pipeline/services.ts';
import type { Offer } from '../../pipeline/write-back/keep.ts';
import type { Baseline } from './baseline.ts';
import { type AuditOptions, passOptionsOf, refuseConflicts, rulesUseOf } from './options.ts';

export async function runAudit(services: Services, repo: string | undefined, options: AuditOptions): Promise<number> {
  refuseConflicts(options);
  const baseline = options.baseline
    ? await (await import('./baseline.ts')).readBaseline(services.cwd, options.baseline)
    : undefined;
  const ended = await runPipeline(services, options, {
    command: 'audit',
    rules: rulesUseOf(options, services.env),
    subject: wholeRepository(services, repo, options),
    inputs: ({ key }) => ({ subject: key, passes: passOptionsOf(options) }),
    load: () => import('./analyse.ts'),
    preview: options.dryRun ? async (context) => (await import('./dry-run.ts')).printDryRun(context) : undefined,
    prepare: issueTarget,
    isWorthKeeping,
    render: (outcome, run, target) => render(outcome, run, target, baseline),
  });
  return ended?.exitCode ?? 0;
}

async function render(
  { result, cached }: Outcome<Analysis>,
  run: RepositoryRun<AuditOptions>,
  target: RepoRef | undefined,
  baseline: Baseline | undefined,
): Promise<Rendered> {
  const { services, options, subject, sources } = run;
  const analysis = withUnchecked(result, sources.unchecked);
  // Issues are listed on every run, cached or not, because they change while the code does not.
  const { existing } = await dropExistingAsAsked(services, subject.repo, analysis.findings, (f) => f.title, options);
  const report = auditReport(run, analysis, existing, cached);
  const push = async (offer: Offer): Promise<void> =>
    (await import('../../pipeline/write-back/offer.ts')).offerProposals(services, offer, {
      ...options,
      interactive: true,
    });
  return {
    findings: analysis.findings,
    push: options.captureWiki ? push : undefined,
    withProposals: await printFindings(run, report),
    async finish(): Promise<number> {
      if (target) {
        const filed = new Set(existing.map(({ item }) => item));
        const findings = report.findings.filter((finding) => !filed.has(finding));
        const drafts = (await import('./issues.ts')).issueDrafts({ ...report, findings }, options.issueMinSeverity);
        await offerIssues(services, target, drafts, options);
      }
      if (!baseline) return exitCodeOf(services, analysis, options.failOn);
      const findings = (await import('./baseline.ts')).newSince(baseline, analysis.findings.filter(stands));
      services.log.info(`New since ${options.baseline}: ${findings.map(({ id }) => id).join(', ') || 'nothing'}.`);
      return exitCodeOf(services, { ...analysis, findings }, options.failOn);
    },
  };
}

/**
 * Only an open issue about this very finding takes it off the list. A rule's hits all have one title, and code scanning
 * closes the alert of whatever SARIF leaves out.
 */
function auditReport(
  { services, options, subject, models, sources: knowledge }: RepositoryRun<AuditOptions>,
  analysis: Analysis,
  existing: Deduplicated<Finding>['existing'],
  cached: boolean,
): Report {
  const tracked = existing.filter(
    ({ item, open }) =>
      open && options.format !== 'sarif' && item.title !== item.pattern && !item.confirmed_by?.includes('rules'),
  );
  const heading = { subject: subject.label, commit_sha: subject.head, cached, knowledge, notices: subject.notices };
  const issues = new Map(tracked.map(({ item, number }) => [item, number]));
  return reportOf(services, analysis, { command: 'audit', ...heading, issues, cost: models.meter.cost() }, options);
}
