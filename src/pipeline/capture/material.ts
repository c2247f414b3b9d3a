// What a capture session learns from, within budgets that keep its request small.
import { groupBy } from '../../core/group.ts';
import type { Finding } from '../../core/report.ts';
import { truncate } from '../../core/text.ts';
import { stands } from '../../findings/verdict.ts';
import { RULES_PASS } from '../review/rule-findings.ts';

const FINDINGS_BYTES = 24 * 1024;
const DECISIONS_BYTES = 32 * 1024;

/** A JSON line for each distinct finding that fits. Those that no pattern covers come first; a rule's hit teaches nothing. */
export function lessonsOf(findings: Finding[]): string[] {
  const telling = findings
    .filter((finding) => stands(finding) && finding.confirmed_by?.join() !== RULES_PASS)
    .toSorted((a, b) => Number(a.pattern !== undefined) - Number(b.pattern !== undefined));
  const lessons: string[] = [];
  let bytes = 0;
  for (const [title, alike] of groupBy(telling, (finding) => finding.title)) {
    const { id, severity, file, code_snippet = '', problem, pattern } = alike[0] as Finding;
    const lesson = JSON.stringify({
      id,
      title: truncate(title, 200),
      severity,
      file,
      times_found: alike.length,
      code_snippet: truncate(code_snippet, 500),
      problem: truncate(problem, 800),
      pattern,
    });
    bytes += Buffer.byteLength(lesson);
    if (bytes > FINDINGS_BYTES) break;
    lessons.push(lesson);
  }
  return lessons;
}

/** Of a long text, its start and its end: a plan opens with its reasons, and a report closes with what changed. */
export function abridge(decisions: string): string {
  const bytes = Buffer.from(decisions);
  if (bytes.length <= DECISIONS_BYTES) return decisions;
  const half = DECISIONS_BYTES / 2;
  return `${bytes.subarray(0, half)}\n(the middle is left out)\n${bytes.subarray(-half)}`;
}
