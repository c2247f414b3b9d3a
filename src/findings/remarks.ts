import type { Finding } from '../core/report.ts';
import { REMARKS, SEVERITIES } from '../core/severity.ts';

/**
 * Puts the remarks last, the best first, by the weight that the model gave them and then by their kind. That weight is
 * then dropped, so that nothing which reads a severity takes a remark for a defect. One that failed a check goes.
 */
export function rankRemarks(findings: Finding[]): Finding[] {
  const kindOf = ({ remark }: Finding): number => (remark ? REMARKS.indexOf(remark) : 0);
  const remarks = findings
    .filter(({ remark, unverified }) => remark && !unverified)
    .sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || kindOf(a) - kindOf(b));
  return [
    ...findings.filter(({ remark }) => !remark),
    ...remarks.map(
      (remark): Finding => ({ ...remark, severity: 'INFO', minor: remark.severity === 'INFO' || undefined }),
    ),
  ];
}
