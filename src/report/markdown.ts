import type { Report } from '../core/report.ts';
import { remarksOf } from './finding-facts.ts';
import { renderFindings, renderRemarks } from './markdown-finding.ts';
import { renderCoverage, renderUnchecked, renderUnreadFiles } from './markdown-scope.ts';
import { renderHeader, renderNotices, renderSummary } from './markdown-summary.ts';
import { paragraphs } from './markdown-text.ts';

export function renderMarkdown(report: Report): string {
  const { count } = remarksOf(report.findings);
  return `${paragraphs(
    renderHeader(report),
    renderFindings(report.findings),
    count > 0 && `## Remarks (${count})\n\n${renderRemarks(report.findings)}`,
    renderCoverage(report),
    renderUnchecked(report),
    renderUnreadFiles(report),
    renderNotices(report),
    renderSummary(report),
  )}\n`;
}
