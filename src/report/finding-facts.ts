// What every format says about findings, in plain text.
import type { Finding } from '../core/report.ts';
import { SEVERITIES } from '../core/severity.ts';

/** The sections that have findings, in order. Remarks and dismissed findings are in none. */
export function findingSections(findings: Finding[]): { title: string; findings: Finding[] }[] {
  const open = findings.filter((finding) => !finding.dismissed && !finding.remark);
  return [
    { title: 'Reproduced', findings: open.filter(isReproduced) },
    ...SEVERITIES.map((title) => ({
      title,
      findings: open.filter((f) => !f.unverified && !isReproduced(f) && f.severity === title),
    })),
    { title: 'Unverified / Low-Confidence', findings: open.filter((finding) => finding.unverified) },
  ].filter((section) => section.findings.length > 0);
}

export function isReproduced({ proof }: Finding): boolean {
  return proof?.status === 'reproduced';
}

/** What running the code showed: a sentence, and then labelled output. */
export function proofFacts({ proof, fingerprint }: Finding): { text: string; outputs: [string, string][] } | undefined {
  if (!proof) return undefined;
  const { status, reason, passes_on, fix, passing_output = '', failing_output = '' } = proof;
  if (status !== 'reproduced') {
    return {
      text: `${status === 'not-run' ? 'Not run' : 'Not reproduced'}: ${reason?.replace(/\.$/, '')}.`,
      outputs: [],
    };
  }
  const passes = passes_on && { base: 'before the change', fix: 'with the fix' }[passes_on];
  const tested =
    fix &&
    {
      tested: 'The fix is tested: the script and the related tests pass with it.',
      failed: 'The proposed fix failed its test, so it is not offered.',
    }[fix];
  const outputs: [string, string][] = [
    [`Passes ${passes}`, passing_output],
    ['Fails on this change', failing_output],
  ];
  return {
    text: [
      `Reproduced: a script fails on this change${passes ? `, and passes ${passes}` : ''}.`,
      tested,
      `Run it again with \`planwerk-agent proof ${fingerprint}\`.`,
    ]
      .filter(Boolean)
      .join(' '),
    outputs: outputs.filter(([, output]) => output !== ''),
  };
}

const LEADING_REMARKS = 5;

/** The best remarks are explained, and the rest only named. */
export function remarksOf(findings: Finding[]): { count: number; leading: Finding[]; rest: Finding[] } {
  const remarks = findings.filter(({ remark }) => remark);
  const leading = remarks.filter(({ minor }) => !minor).slice(0, LEADING_REMARKS);
  return { count: remarks.length, leading, rest: remarks.filter((remark) => !leading.includes(remark)) };
}

/** Whether its line numbers are true of the file as it is now. */
export function hasHeadLines(finding: Finding): finding is Finding & { line: number } {
  return finding.line !== undefined && finding.side !== 'base' && finding.line_check !== 'unanchored';
}

/** `path:12-14`, or only the path and a note when the lines would lead a reader to the wrong code. */
export function locationOf(finding: Finding): { place: string; note?: string } {
  const { file, line, line_end: end } = finding;
  if (line === undefined) return { place: file };
  const lines = end && end > line ? `${line}-${end}` : `${line}`;
  if (hasHeadLines(finding)) return { place: `${file}:${lines}` };
  const where = `${lines.includes('-') ? 'lines' : 'line'} ${lines}`;
  if (finding.line_check === 'unanchored') return { place: file, note: `${where}, not confirmed` };
  return { place: file, note: `removed code, ${where} of the base` };
}

/** The code that replaces the finding's lines, if its fix is code. */
export function replacementOf(finding: Finding): string | undefined {
  return finding.fix_class === 'AUTO-FIX' && finding.suggested_fix ? finding.suggested_fix : undefined;
}

/** Why it is unverified, or else what the check of its claim found. */
export function verificationOf(finding: Finding): { label: string; text: string } {
  const note = finding.verification_note ?? '';
  if (!finding.unverified) return { label: 'Verification', text: note };
  const demotion = /^demoted: (.+)/s.exec(finding.snippet_check ?? '')?.[1];
  const reasons = [
    finding.claim_check === 'refuted' && 'A second check refuted it.',
    demotion && `Its quote failed the check: ${demotion.replace(/\.$/, '')}.`,
    !demotion && finding.line_check === 'unanchored' && 'The quoted code was not found in the file.',
    note,
  ];
  return { label: 'Why Unverified', text: reasons.filter(Boolean).join(' ') || 'The reviewer was not sure of it.' };
}
