import type { Report } from '../core/report.ts';
import { renderFindings } from './markdown-finding.ts';
import { renderCoverage, renderUnchecked, renderUnreadFiles } from './markdown-scope.ts';
import { renderHeader, renderNotices, renderSummary } from './markdown-summary.ts';
import { paragraphs } from './markdown-text.ts';

export function renderMarkdown(report: Report): string {
  return `${paragraphs(
    renderHeader(report),
    renderFindings(report.findings),
    renderCoverage(report),
    renderUnchecked(report),
    renderUnreadFiles(report),
    renderNotices(report),
    renderSummary(report),
  )}\n`;
}
