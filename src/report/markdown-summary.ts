import type { Report } from '../core/report.ts';
import { inline, paragraphs, prose, table } from './markdown-text.ts';
import { noticesOf, runFacts } from './run-facts.ts';
import { explainVerdict, summaryOf } from './verdict-text.ts';

export function renderNotices(report: Report): string {
  const items = noticesOf(report).map((notice) => `- ${inline(notice)}`);
  return items.length > 0 ? `## Notices\n\n${items.join('\n')}` : '';
}

export function renderSummary(report: Report): string {
  return paragraphs(
    '## Summary',
    prose(summaryOf(report)),
    renderRunFacts(report),
    renderCounts(report.counts),
    renderVerdict(report),
  );
}

export function renderVerdict(report: Report): string {
  const { tone, text } = explainVerdict(report);
  return `> [!${tone}]\n> **${report.recommendation}**: ${text}`;
}

export function renderRunFacts(report: Report): string {
  return paragraphs(...runFacts(report).map((fact) => `**${fact.label}**: ${inline(fact.text)}`));
}

export function renderCounts({ blocking, critical, warning, info, unverified }: Report['counts']): string {
  const numbers = [blocking, critical, warning, info, unverified];
  if (numbers.every((number) => number === 0)) return '';
  return table(['Blocking', 'Critical', 'Warning', 'Info', 'Unverified'], [numbers.map(String)]);
}
