import type { Report } from '../core/report.ts';
import { inline, paragraphs, prose, table } from './markdown-text.ts';
import { bylineOf, noticesOf, runFacts, titleOf, wikiOf } from './run-facts.ts';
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

/** The title, who read it with what, and the counts marker that scripts read. */
export function renderHeader(report: Report): string {
  const title = inline(report.title ?? '');
  const lines = [title && `*${title}*`, inline(bylineOf(report)), inline(wikiOf(report) ?? '')];
  const quote = lines.filter(Boolean).map((line) => `> ${line}`);
  return paragraphs(`# ${titleOf(report)}: ${inline(report.subject)}`, quote.join('\n'), countsMarker(report));
}

function countsMarker({ command, counts, recommendation }: Report): string {
  const { blocking, critical, warning, info, unverified } = counts;
  const numbers = `blocking=${blocking} critical=${critical} warning=${warning} info=${info} unverified=${unverified}`;
  return command === 'audit'
    ? `<!-- planwerk-audit: ${numbers} verdict=${recommendation} -->`
    : `<!-- planwerk-agent: ${numbers} recommendation=${recommendation} -->`;
}
