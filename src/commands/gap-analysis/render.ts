import { groupBy } from '../../core/group.ts';
import { issueTitle, titleKey } from '../../pipeline/issues/dedupe.ts';
import type { IssueDraft } from '../../pipeline/issues/offer.ts';
import { code, codeBlock, inline, labelled, paragraphs, prose } from '../../report/markdown-text.ts';
import { bullets, renderExisting, renderOpening } from '../../report/repository-report.ts';
import type { FeatureGaps, Gap, GapReport } from './schema.ts';

export type GapFacts = Omit<Gap, 'id' | 'suggested_issue'>;

export function renderGaps(report: GapReport): string {
  const { not_checked: notChecked } = report;
  return `${paragraphs(
    renderOpening('Gap Analysis', report),
    report.overview,
    notChecked.length > 0 && `## Not Checked (${notChecked.length})`,
    bullets(notChecked.map(({ reason }) => inline(reason))),
    ...report.features.map(renderFeature),
    renderExisting(report, 'gap'),
  )}\n`;
}

export function issueOf(gap: GapFacts): IssueDraft {
  return {
    title: issueTitle(`${gap.feature_id}: ${gap.title}`),
    body: paragraphs(`**Feature**: ${inline(gap.feature_id)} (${code(gap.feature_file)})`, bodyOf(gap)),
  };
}

/** For the verified gaps. Those with one title share one issue, since the title is all that tells issues apart. */
export function issuesOf(gaps: Gap[]): IssueDraft[] {
  const drafts = gaps.filter((gap) => !gap.unverified).map((gap) => gap.suggested_issue);
  return [...groupBy(drafts, ({ title }) => titleKey(title)).values()].flatMap(([first, ...others]) =>
    first ? [{ title: first.title, body: [first, ...others].map(({ body }) => body).join('\n\n---\n\n') }] : [],
  );
}

function renderFeature({ feature_id: id, feature_file: file, title, summary, gaps }: FeatureGaps): string {
  return paragraphs(
    `## ${inline(title ? `${id}: ${title}` : id)}`,
    code(file),
    prose(summary),
    ...gaps.map((gap) => `### ${gap.id}: ${inline(gap.title)}\n\n${bodyOf(gap)}`),
  );
}

function bodyOf(gap: GapFacts): string {
  return paragraphs(
    `**Severity**: ${gap.severity} | **Type**: ${gap.type.replace('_', ' ')} | **Confidence**: ${gap.confidence}`,
    labelled('Unverified', gap.verification_note ?? ''),
    labelled('Specified', gap.source),
    labelled('Gap', gap.description),
    labelled('Evidence', gap.evidence),
    ...gap.citations.map(({ file, line, quote }) => paragraphs(code(`${file}:${line}`), codeBlock(quote))),
    gap.missing_paths.length > 0 && `**Missing**: ${gap.missing_paths.map(code).join(', ')}`,
  );
}
