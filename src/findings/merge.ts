import { groupBy } from '../core/group.ts';
import type { Finding } from '../core/report.ts';
import { CONFIDENCES, isAtLeast } from '../core/severity.ts';
import { describeSameDefect, overlap } from './similarity.ts';

/** Folds reports of one defect into the first of them, so that adding a pass never rewords a finding. */
export function mergeFindings(findings: Finding[]): Finding[] {
  return [...groupBy(findings, (finding) => finding.file).values()].flatMap((inFile) => {
    const merged: Finding[] = [];
    for (const finding of inFile) {
      const index = merged.findIndex((earlier) => isRepeat(earlier, finding));
      const earlier = merged[index];
      if (earlier) merged[index] = combine(earlier, finding);
      else merged.push(finding);
    }
    return merged;
  });
}

function isRepeat(earlier: Finding, later: Finding): boolean {
  const identical =
    earlier.fingerprint === later.fingerprint && earlier.line === later.line && earlier.title === later.title;
  // A pass that reports two findings means two defects.
  const samePass = later.confirmed_by?.some((pass) => earlier.confirmed_by?.includes(pass));
  return identical || (!samePass && overlap(earlier, later) && describeSameDefect(earlier, later));
}

/** A finding that failed a check lends nothing to one that passed, nor a remark to a defect. */
export function combine(earlier: Finding, later: Finding): Finding {
  if (earlier.unverified !== later.unverified) return earlier.unverified ? later : earlier;
  if (Boolean(earlier.remark) !== Boolean(later.remark)) return earlier.remark ? later : earlier;
  return {
    ...earlier,
    severity: isAtLeast(earlier.severity, later.severity) ? earlier.severity : later.severity,
    confidence: CONFIDENCES.find((level) => level === earlier.confidence || level === later.confidence),
    pattern: earlier.pattern ?? later.pattern,
    confirmed_by: [...new Set([...(earlier.confirmed_by ?? []), ...(later.confirmed_by ?? [])])],
  };
}

/** Adds further places of the same cause. Those that are not in the head's code are dropped. */
export function withPlaces(finding: Finding, others: Finding[]): Finding {
  const places = [...(finding.other_places ?? [])];
  for (const {
    file,
    line,
    line_end,
    side,
    line_check,
    code_snippet,
    fix_class,
    suggested_fix,
    other_places,
  } of others) {
    if (line === undefined || side || line_check === 'unanchored' || !code_snippet) continue;
    const fix = fix_class === 'AUTO-FIX' ? suggested_fix : undefined;
    places.push({ file, line, line_end, code_snippet, suggested_fix: fix }, ...(other_places ?? []));
  }
  const idOf = ({ file, line }: Pick<Finding, 'file' | 'line'>): string => `${line}:${file}`;
  const distinct = new Map(places.map((place) => [idOf(place), place]));
  distinct.delete(idOf(finding));
  return distinct.size > 0 ? { ...finding, other_places: [...distinct.values()] } : finding;
}
