import { byteOrder } from '../core/files.ts';
import { groupBy } from '../core/group.ts';
import type { Finding } from '../core/report.ts';
import { SEVERITIES } from '../core/severity.ts';
import { overlap } from './similarity.ts';

/** Sorts by weight and place, with remarks in their given order, gives ids, and links findings that share lines. */
export function numberFindings(findings: Finding[]): Finding[] {
  const sorted = findings.toSorted(
    (a, b) =>
      Number(a.unverified) - Number(b.unverified) ||
      Number(Boolean(a.remark)) - Number(Boolean(b.remark)) ||
      SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
      Number(b.proof?.status === 'reproduced') - Number(a.proof?.status === 'reproduced') ||
      (a.remark ? 0 : byteOrder(a.file, b.file) || (a.line ?? 0) - (b.line ?? 0)),
  );
  const counts = { BLOCKING: 0, CRITICAL: 0, WARNING: 0, INFO: 0 };
  const numbered = sorted.map((finding) => ({
    ...finding,
    id: `${finding.severity[0]}-${String(++counts[finding.severity]).padStart(3, '0')}`,
  }));
  const byFile = groupBy(numbered, (finding) => finding.file);
  return numbered.map((finding) => {
    const related = byFile.get(finding.file)?.filter((other) => other !== finding && overlap(other, finding)) ?? [];
    return { ...finding, related_to: related.length > 0 ? related.map((other) => other.id) : undefined };
  });
}

/** Gives `H-001`, `H-002`, `L-001` and so on: the level's initial, and a count for each level. */
export function idsByLevel(): (level: string) => string {
  const counts = new Map<string, number>();
  return (level) => {
    const count = (counts.get(level) ?? 0) + 1;
    counts.set(level, count);
    return `${level.charAt(0)}-${String(count).padStart(3, '0')}`;
  };
}
