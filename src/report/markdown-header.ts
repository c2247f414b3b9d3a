import type { Report } from '../core/report.ts';
import { inline, paragraphs } from './markdown-text.ts';
import { bylineOf, titleOf, wikiOf } from './run-facts.ts';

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
