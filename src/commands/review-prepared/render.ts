import { code, codeBlock, inline, labelled, paragraphs, prose } from '../../report/markdown-text.ts';
import { bullets, renderOpening } from '../../report/repository-report.ts';
import type { PreparedReport, SpecFinding, SpecReview } from './schema.ts';

export function renderPrepared(report: PreparedReport): string {
  const reasons = report.not_checked.map(({ reason }) => inline(reason));
  return `${paragraphs(
    renderOpening('Prepared Features', { ...report, existing_issues: [] }),
    report.overview,
    reasons.length > 0 && `## Not Reviewed (${reasons.length})\n\n${bullets(reasons)}`,
    ...report.features.map(renderReview),
  )}\n`;
}

function renderReview(review: SpecReview): string {
  const heading = [review.feature_id, review.title].filter(Boolean).join(': ');
  return paragraphs(
    `## ${inline(heading)}`,
    code(review.feature_file),
    prose(review.summary),
    ...review.findings.map(renderFinding),
  );
}

function renderFinding({
  id,
  title,
  severity,
  category,
  pointer,
  problem,
  suggestion,
  edits,
  note = '',
}: SpecFinding): string {
  return paragraphs(
    `### ${id}: ${inline(title)}`,
    `**Severity**: ${severity} | **Category**: ${category} | **At**: ${code(pointer)}`,
    labelled('Problem', problem),
    labelled('Suggestion', suggestion),
    edits.length > 0 && codeBlock(edits.map((edit) => `${edit.pointer} ${edit.json}`).join('\n')),
    labelled('Note', note),
  );
}
