import { extname } from 'node:path';
import type { Finding } from '../core/report.ts';
import { findingSections, locationOf, replacementOf, verificationOf } from './finding-facts.ts';
import { code, codeBlock, inline, labelled, paragraphs, table, tableCell } from './markdown-text.ts';

/** A section for each severity that has findings, then the unverified ones. */
export function renderFindings(all: Finding[]): string {
  return findingSections(all)
    .flatMap(({ title, findings }) => [`## ${title} (${findings.length})`, ...findings.map(renderFinding)])
    .join('\n\n');
}

export function renderFinding(finding: Finding): string {
  const language = extname(finding.file).slice(1);
  const replacement = replacementOf(finding);
  const verification = verificationOf(finding);
  return paragraphs(
    `### ${inline(`${finding.id}: ${finding.title}`)}`,
    renderAttributes(finding),
    labelled('Problem', finding.problem),
    finding.code_snippet && `**Code**:\n\n${codeBlock(finding.code_snippet, language)}`,
    labelled(verification.label, verification.text),
    labelled('Action Required', finding.action),
    replacement
      ? `**Suggested Fix**:\n\n${codeBlock(replacement, language)}`
      : labelled('Suggested Fix', finding.suggested_fix ?? ''),
    renderOptions(finding),
    labelled('Related', finding.related_to?.join(', ') ?? ''),
  );
}

function renderAttributes(finding: Finding): string {
  const { place, note } = locationOf(finding);
  const passes = finding.confirmed_by ?? [];
  const attributes = {
    File: finding.file && code(place) + (note ? ` (${note})` : ''),
    Severity: finding.unverified && finding.severity,
    Fix: finding.fix_class,
    Confidence: finding.confidence,
    Pattern: inline(finding.pattern ?? ''),
    'Found by': passes.length > 1 && inline(passes.join(', ')),
  };
  return Object.entries(attributes)
    .flatMap(([name, value]) => (value ? [`**${name}**: ${value}`] : []))
    .join(' — ');
}

function renderOptions({ fix_options: options, recommended_option, recommendation_reasoning }: Finding): string {
  if (!options?.length) return '';
  const rows = options.map((o) => [o.id, o.approach, o.pros, o.cons, o.effort, o.risk_if_skipped].map(tableCell));
  return paragraphs(
    table(['Option', 'Approach', 'Pros', 'Cons', 'Effort', 'Risk if skipped'], rows),
    labelled('Recommended', [recommended_option, recommendation_reasoning].filter(Boolean).join(' — ')),
  );
}
