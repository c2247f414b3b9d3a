import { once } from '../../core/once.ts';
import { parseRepoRef, type RepoRef } from '../../core/references.ts';
import type { Analysis, Finding, Report } from '../../core/report.ts';
import { isWorthKeeping, withUnchecked } from '../../findings/verdict.ts';
import { ResultSlot } from '../../pipeline/analyze.ts';
import { resolveKnowledge } from '../../pipeline/context/resolve.ts';
import type { WikiTarget } from '../../pipeline/context/wiki.ts';
import { type Deduplicated, dropExistingAsAsked } from '../../pipeline/issues/dedupe.ts';
import { resolveModels } from '../../pipeline/models.ts';
import { exitCodeOf, printCapture, printReport, reportOf, wasAllReused } from '../../pipeline/outcome.ts';
import type { Services } from '../../pipeline/services.ts';
import { repositorySubject } from '../../pipeline/subject/repository.ts';
import { Workspace } from '../../pipeline/workspace.ts';
import type { Offer } from '../../pipeline/write-back/keep.ts';
import type { AuditRequest, FreshAudit } from './fresh.ts';
import { type AuditOptions, passOptionsOf, refuseConflicts, rulesUseOf } from './options.ts';

export async function runAudit(services: Services, named: string | undefined, options: AuditOptions): Promise<number> {
  refuseConflicts(options);
  const request = await requestOf(services, named, options);
  const { subject, models, slot } = request;
  const fresh = once(async (): Promise<FreshAudit> => (await import('./fresh.ts')).prepareAudit(request));
  if (options.dryRun) {
    await (await import('./dry-run.ts')).printDryRun(request, await fresh(), options.format === 'json');
    return 0;
  }
  const issueRepo = options.createIssues ? await issueRepoOf(services, subject.repo, options) : undefined;

  const { result, hit } = await slot.obtain(async () => (await fresh()).analyse(), isWorthKeeping);
  const analysis = withUnchecked(result, request.knowledge.unchecked);
  // Issues are listed on every run, cached or not, because they change while the code does not.
  const { existing } = await dropExistingAsAsked(services, subject.repo, analysis.findings, (f) => f.title, options);
  const report = auditReport(request, analysis, existing, hit || wasAllReused(analysis), options);
  // JSON is one document, so it waits for the proposals. People get the report at once.
  if (options.format !== 'json') await printReport(services, report, options.format);
  const wiki = wikiToGrow(request, report, options);
  const offer = wiki && (await (await import('./capture.ts')).proposePages(request, await fresh(), analysis, wiki));
  if (options.format === 'json')
    await printReport(services, { ...report, usage: models.meter.usage(), capture: offer?.capture }, 'json');
  if (offer) await offerPages(request, offer, options);
  const filed = new Set(existing.map(({ item }) => item));
  const findings = report.findings.filter((finding) => !filed.has(finding));
  if (issueRepo) await openIssues(services, issueRepo, { ...report, findings }, options);
  return exitCodeOf(services, analysis, options.failOn);
}

async function requestOf(services: Services, named: string | undefined, options: AuditOptions): Promise<AuditRequest> {
  const parsed = named === undefined ? undefined : parseRepoRef(named, services.host.serverUrl);
  const resolving = repositorySubject(services, parsed, options);
  const repo = parsed && !options.local ? parsed : (await resolving).repo;
  const [subject, models, knowledge] = await Promise.all([
    resolving,
    resolveModels(services, options, rulesUseOf(options, services.env)),
    resolveKnowledge(services, new Workspace(services.cwd), options, repo),
    // The client that lists issues loads while git waits for the network.
    repo && !options.noIssueDedupe && !options.dryRun && services.github(),
  ]);
  const passes = passOptionsOf(options);
  const slot = new ResultSlot<Analysis>(services, options, {
    command: 'audit',
    subject: subject.label,
    inputs: { subject: subject.key, passes },
    models,
    knowledge,
  });
  return { services, subject, passes, models, knowledge, slot };
}

/**
 * Only an open issue about this very finding takes it off the list. A rule's hits all have one title, and code scanning
 * closes the alert of whatever SARIF leaves out.
 */
function auditReport(
  { services, subject, knowledge }: AuditRequest,
  analysis: Analysis,
  existing: Deduplicated<Finding>['existing'],
  cached: boolean,
  options: AuditOptions,
): Report {
  const tracked = existing.filter(
    ({ item, open }) =>
      open && options.format !== 'sarif' && item.title !== item.pattern && !item.confirmed_by?.includes('rules'),
  );
  const heading = { subject: subject.label, commit_sha: subject.head, cached, knowledge, notices: subject.notices };
  const issues = new Map(tracked.map(({ item, number }) => [item, number]));
  return reportOf(services, analysis, { command: 'audit', ...heading, issues }, options);
}

function wikiToGrow(
  { services, knowledge, models }: AuditRequest,
  { cached }: Report,
  { noCapture, captureWiki }: AuditOptions,
): WikiTarget | undefined {
  const wiki = knowledge.wiki ?? (captureWiki ? knowledge.absentWiki : undefined);
  if (!wiki || noCapture || models.setup.engine === 'rules') return undefined;
  if (cached && captureWiki) {
    services.log.info('A cached audit proposes no pages. `planwerk-agent brain proposals list` shows earlier ones.');
  }
  return cached ? undefined : wiki;
}

async function offerPages({ services, subject }: AuditRequest, offer: Offer, options: AuditOptions): Promise<void> {
  await printCapture(services, subject.label, offer.capture, options.format);
  const { offerProposals } = await import('../../pipeline/write-back/offer.ts');
  await offerProposals(services, offer, { captureWiki: options.captureWiki, yes: options.yes, interactive: true });
}

/** Fails before anything is spent if no issue could be opened. */
async function issueRepoOf(services: Services, repo: RepoRef | undefined, options: AuditOptions): Promise<RepoRef> {
  const { requireIssueConsent, requireIssueTarget } = await import('../../pipeline/issues/offer.ts');
  requireIssueConsent(services, options);
  return requireIssueTarget(services, repo);
}

async function openIssues(services: Services, repo: RepoRef, report: Report, options: AuditOptions): Promise<void> {
  const { offerIssues } = await import('../../pipeline/issues/offer.ts');
  const { issueDrafts } = await import('./issues.ts');
  await offerIssues(services, repo, issueDrafts(report, options.issueMinSeverity), options);
}
