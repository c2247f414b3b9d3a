import type { Analysis, Finding, Report, Unchecked, Verdict } from '../core/report.ts';
import { CONFIDENCES, type Confidence, isAtLeast, type Severity } from '../core/severity.ts';

const VERDICTS = {
  review: { severe: 'HOLD', warned: 'REVIEW', clean: 'MERGE' },
  audit: { severe: 'ACTION-REQUIRED', warned: 'IMPROVEMENTS-SUGGESTED', clean: 'HEALTHY' },
} as const;

/** Whether it counts for the verdict. */
export function stands(finding: Finding): boolean {
  return !finding.unverified && !finding.dismissed && !finding.remark;
}

export function hasFailedPass({ passes }: Pick<Analysis, 'passes'>): boolean {
  return passes.some((pass) => pass.status === 'failed');
}

/** What was lacking may be back on the next run, which then replays the sessions and does the rest. */
export function isWorthKeeping(analysis: Analysis): boolean {
  const wasStopped = analysis.findings.some(({ proof }) => proof?.status === 'not-run' && !proof.script);
  return !hasFailedPass(analysis) && !analysis.unchecked?.length && !wasStopped;
}

/** The way for any stage to keep a run from being green. The same entry twice is listed once. */
export function withUnchecked(analysis: Analysis, more: Unchecked[] = []): Analysis {
  if (more.length === 0) return analysis;
  const all = [...(analysis.unchecked ?? []), ...more];
  return { ...analysis, unchecked: [...new Map(all.map((gap) => [`${gap.what}\0${gap.reason}`, gap])).values()] };
}

export function isIncomplete(analysis: Analysis): boolean {
  const { unchecked = [], gates } = analysis;
  return (
    hasFailedPass(analysis) || unchecked.length > 0 || gates.files.missing.some((file) => file.status === 'unreported')
  );
}

function reaches(findings: Finding[], floor: Severity): boolean {
  return findings.some((finding) => stands(finding) && isAtLeast(finding.severity, floor));
}

export function verdictOf(command: Report['command'], analysis: Analysis): Verdict {
  const verdicts = VERDICTS[command];
  if (reaches(analysis.findings, 'CRITICAL')) return verdicts.severe;
  if (isIncomplete(analysis)) return 'INCOMPLETE';
  if (reaches(analysis.findings, 'WARNING')) return verdicts.warned;
  return analysis.engine === 'rules' ? 'RULES-ONLY' : verdicts.clean;
}

/** A gate that could not see everything must not pass. */
export function gateOf(analysis: Analysis, failOn: Severity): 'met' | 'undecided' | 'passed' {
  if (reaches(analysis.findings, failOn)) return 'met';
  return isIncomplete(analysis) ? 'undecided' : 'passed';
}

export function countFindings(findings: Finding[]): Report['counts'] {
  const standing = findings.filter(stands);
  const count = (severity: Severity): number => standing.filter((finding) => finding.severity === severity).length;
  return {
    blocking: count('BLOCKING'),
    critical: count('CRITICAL'),
    warning: count('WARNING'),
    info: count('INFO'),
    unverified: findings.filter((finding) => finding.unverified && !finding.dismissed).length,
  };
}

export interface DisplayFilters {
  minSeverity: Severity;
  minConfidence: Confidence | undefined;
  /** 0 is no cap. */
  maxFindings: number;
}

/** The findings to show, given them most important first. Dismissed ones pass through, since they are only counted. */
export function filterFindings(findings: Finding[], filters: DisplayFilters): Finding[] {
  const leastConfident = CONFIDENCES.indexOf(filters.minConfidence ?? 'uncertain');
  const wanted = findings.filter(
    ({ dismissed, severity, confidence = 'uncertain' }) =>
      !dismissed && isAtLeast(severity, filters.minSeverity) && CONFIDENCES.indexOf(confidence) <= leastConfident,
  );
  return [...wanted.slice(0, filters.maxFindings || undefined), ...findings.filter((finding) => finding.dismissed)];
}
