import type { Report, Verdict } from '../core/report.ts';
import { plural } from '../core/text.ts';

/** Named after GitHub's alerts. */
export type Tone = 'CAUTION' | 'WARNING' | 'NOTE' | 'TIP';

const NOTHING_SERIOUS = 'No blocking, critical or warning findings.';

const VERDICTS: Record<Verdict, { tone: Tone; advice: string }> = {
  HOLD: { tone: 'CAUTION', advice: 'Fix the blocking and critical findings before merging.' },
  REVIEW: { tone: 'WARNING', advice: 'Look at the warnings before merging.' },
  MERGE: { tone: 'TIP', advice: NOTHING_SERIOUS },
  'ACTION-REQUIRED': { tone: 'CAUTION', advice: 'Fix the blocking and critical findings first.' },
  'IMPROVEMENTS-SUGGESTED': { tone: 'WARNING', advice: 'The warnings are worth fixing.' },
  HEALTHY: { tone: 'TIP', advice: NOTHING_SERIOUS },
  INCOMPLETE: { tone: 'WARNING', advice: 'The run did not finish, so findings may be missing.' },
  'RULES-ONLY': { tone: 'NOTE', advice: 'This is not an approval.' },
};

export function explainVerdict(report: Report): { tone: Tone; text: string } {
  const { tone, advice } = VERDICTS[report.recommendation];
  const gaps = gapsOf(report).join(' and ');
  const { unverified } = report.counts;
  const sentences = [
    report.engine === 'rules' && 'Only mechanical rules ran; no model read the code.',
    advice,
    gaps && (report.recommendation === 'INCOMPLETE' ? `${gaps}.` : `There may be more: ${gaps}.`),
    unverified > 0 && `${plural(unverified, 'unverified finding')} did not count.`,
  ];
  return { tone, text: sentences.filter(Boolean).join(' ') };
}

/** Also true of a HOLD that did not finish. */
export function isIncomplete(report: Report): boolean {
  return report.recommendation === 'INCOMPLETE' || gapsOf(report).length > 0;
}

/** The model's summary, which must not pass for a statement about code that it never saw. */
export function summaryOf(report: Report): string {
  const summary = report.summary.trim();
  return summary && isIncomplete(report) ? `About the part that was read:\n\n${summary}` : summary;
}

function gapsOf(report: Report): string[] {
  const failed = report.passes.filter(({ status }) => status === 'failed').length;
  const unread = report.gates.files.missing.filter(({ status }) => status === 'unreported').length;
  const unchecked = report.unchecked?.length ?? 0;
  return [
    ...(failed > 0 ? [`${plural(failed, 'pass')} failed`] : []),
    ...(unread > 0 ? [`${plural(unread, 'file')} went unread`] : []),
    ...(unchecked > 0 ? [`${plural(unchecked, 'check')} could not be made`] : []),
  ];
}
