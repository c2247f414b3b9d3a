import { UserError } from '../core/errors.ts';
import { redactDeep } from '../core/redact.ts';
import { repoName } from '../core/references.ts';
import type { Analysis, Capture, Cost, Finding, Report } from '../core/report.ts';
import type { Severity } from '../core/severity.ts';
import { plural, renderJson } from '../core/text.ts';
import { countFindings, type DisplayFilters, filterFindings, gateOf, verdictOf } from '../findings/verdict.ts';
import { renderCapture } from '../report/capture.ts';
import { renderMarkdown } from '../report/markdown.ts';
import { describeCost } from '../report/usage.ts';
import { styleFor } from '../terminal/streams.ts';
import type { KnowledgeSources } from './context/resolve.ts';
import type { Run, Subject } from './job.ts';
import type { Runtime } from './services.ts';

export interface OutputOptions extends DisplayFilters {
  /** Undefined is Markdown when piped, and colour and code frames on a terminal. */
  format: 'markdown' | 'json' | 'sarif' | undefined;
  failOn: Severity | undefined;
}

export interface Heading extends Pick<Report, 'command' | 'subject' | 'title' | 'commit_sha' | 'cached' | 'cost'> {
  knowledge: KnowledgeSources;
  /** About the subject. */
  notices?: string[];
  /** The findings that have an issue already, and its number. They are counted but not listed. */
  issues?: ReadonlyMap<Finding, number>;
}

/** The verdict and the counts are of all findings; the filters only choose which are shown. */
export function reportOf(
  runtime: Runtime,
  analysis: Analysis,
  { knowledge, notices = [], issues = new Map(), ...heading }: Heading,
  filters: DisplayFilters,
): Report {
  const listed = analysis.findings.filter((finding) => !issues.has(finding));
  const findings = filterFindings(listed, filters);
  const tracked = [...issues].map(([{ id, severity, title, file, line }, issue]) => ({
    id,
    severity,
    title,
    file,
    line,
    issue,
  }));
  return {
    ...redactDeep(heading, runtime.secrets.redact),
    wiki_repo: knowledge.wiki?.label,
    wiki_commit: knowledge.wiki?.commit,
    tool_version: runtime.version,
    recommendation: verdictOf(heading.command, analysis),
    counts: countFindings(analysis.findings),
    hidden_findings: listed.length - findings.length,
    existing_issues: tracked.length > 0 ? tracked : undefined,
    ...analysis,
    findings,
    cost: analysis.model === undefined ? undefined : heading.cost,
    notices: [...notices, ...knowledge.notices, ...analysis.notices, ...issueNotices(issues)],
    unchecked: analysis.unchecked && redactDeep(analysis.unchecked, runtime.secrets.redact),
  };
}

function issueNotices(issues: ReadonlyMap<Finding, number>): string[] {
  if (issues.size === 0) return [];
  const numbers = [...new Set(issues.values())].map((number) => `#${number}`).join(', ');
  return [
    `Not listed, but counted in the verdict: ${plural(issues.size, 'finding')} with an existing issue (${numbers}). --no-issue-dedupe lists all.`,
  ];
}

/** Prints a report at once for people. JSON is one document, so it waits for the proposals, which the result prints. */
export async function printFindings(
  { services, subject, models, options }: Run<Pick<OutputOptions, 'format'>, Subject>,
  report: Report,
): Promise<(capture: Capture | undefined) => Promise<void>> {
  const { format } = options;
  if (format !== 'json') await printReport(services, report, format);
  return async (capture) => {
    const cost = models.meter.cost();
    if (format === 'json')
      await printReport(
        services,
        { ...report, cost: report.cost && cost, usage: models.meter.usage(), capture },
        format,
      );
    else if (capture)
      await printCapture(services, subject.repo ? repoName(subject.repo) : subject.label, capture, cost, format);
  };
}

export async function printReport(runtime: Runtime, report: Report, format: OutputOptions['format']): Promise<void> {
  const { print, streams, env } = runtime;
  if (format === 'json') print(renderJson(report));
  else if (format === 'sarif') print((await import('../report/sarif.ts')).renderSarif(report));
  else if (format === 'markdown' || !streams.stdout.isTTY) print(renderMarkdown(report));
  else print((await import('../report/terminal.ts')).renderTerminal(report, styleFor(streams.stdout, env)));
}

/** SARIF has no place for proposals, so there they go to the log. */
async function printCapture(
  runtime: Runtime,
  repo: string,
  capture: Capture,
  cost: Cost,
  format: OutputOptions['format'],
): Promise<void> {
  const { print, log, streams, env } = runtime;
  const total = `Cost with the proposals: ${describeCost(cost)}.`;
  if (format === 'sarif') log.info(`${renderCapture(repo, capture)}\n${total}`);
  else if (format === 'markdown' || !streams.stdout.isTTY) print(`\n${renderCapture(repo, capture)}\n${total}\n`);
  else
    print(
      `\n${(await import('../report/terminal.ts')).renderCaptureTerminal(capture, styleFor(streams.stdout, env))}\n${total}\n`,
    );
}

/** 2 when the gate is met. A gate that could not see everything is an error. */
export function exitCodeOf({ log }: Runtime, analysis: Analysis, failOn: Severity | undefined): number {
  const gate = failOn && gateOf(analysis, failOn);
  if (gate === 'undecided')
    throw new UserError('The run is incomplete, so --fail-on cannot pass it. The report says what is missing.');
  if (gate === 'met') log.info(`--fail-on ${failOn?.toLowerCase()} is met.`);
  return gate === 'met' ? 2 : 0;
}
