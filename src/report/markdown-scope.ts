import type { Report } from '../core/report.ts';
import { code, inline, paragraphs, table, tableCell } from './markdown-text.ts';
import { type FileGroup, unreadSections } from './run-facts.ts';

export function renderUnchecked({ unchecked = [] }: Report, most = unchecked.length): string {
  if (unchecked.length === 0) return '';
  const items = unchecked.slice(0, most).map(({ what, reason }) => `- ${inline(`${what}: ${reason}`)}`);
  if (unchecked.length > most) items.push(`- and ${unchecked.length - most} more, which the run's output lists`);
  return `## Not Checked (${unchecked.length})\n\n${items.join('\n')}`;
}

/** "Files Not Reviewed" and "Excluded Files". */
export function renderUnreadFiles(report: Report): string {
  return paragraphs(
    ...unreadSections(report).map(({ title, groups }) => `## ${title}\n\n${groups.map(renderGroup).join('\n')}`),
  );
}

export function renderCoverage({ coverage }: Report): string {
  if (!coverage) return '';
  const rows = coverage.map((entry) => [
    codeCell(entry.file),
    codeCell(entry.symbol),
    entry.coverage,
    entry.tests.map(codeCell).join(', '),
    tableCell(entry.gap),
  ]);
  return paragraphs(
    '## Coverage Map',
    rows.length > 0 ? 'From reading the tests; none was run.' : 'No changed function was mapped.',
    rows.length > 0 && table(['File', 'Symbol', 'Coverage', 'Tests', 'Gap'], rows),
  );
}

function renderGroup({ reason, files }: FileGroup): string {
  return files.map((file) => `- ${code(file)}: ${inline(reason)}`).join('\n');
}

function codeCell(text: string): string {
  return tableCell(code(text));
}
