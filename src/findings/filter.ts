import type { Finding } from '../core/report.ts';
import { CONFIDENCES, type Confidence, isAtLeast, type Severity } from '../core/severity.ts';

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
