// The findings in a summary comment, by what became of them since the last review.
import { groupBy } from '../../core/group.ts';
import type { Finding, Report } from '../../core/report.ts';
import { truncate } from '../../core/text.ts';
import { hasHeadLines, remarksOf } from '../finding-facts.ts';
import { renderFinding, renderPlace, renderRemarks } from '../markdown-finding.ts';
import { code, folded, inline, paragraphs } from '../markdown-text.ts';
import type { Detail } from './detail.ts';
import type { State } from './state.ts';

export interface Standing {
  status: 'new' | 'open' | 'folded';
  threadUrl?: string;
}

export interface Summary {
  report: Report;
  /** All of them, whatever the display filters hide. */
  findings: Finding[];
  /** By finding id. An unverified finding has none. */
  standings: Map<string, Standing>;
  state: State;
  repoUrl: string;
}

export function renderTally({ report, findings, standings, state, repoUrl }: Summary): string {
  const groups = groupBy(findings, ({ id, dismissed }) => (dismissed ? 'dismissed' : standings.get(id)?.status));
  const counts = {
    new: groups.get('new')?.length,
    'still open': groups.get('open')?.length,
    'on unchanged lines': groups.get('folded')?.length,
    fixed: state.fixed.length,
    dismissed: groups.get('dismissed')?.length,
  };
  const parts = Object.entries(counts).flatMap(([label, count]) => (count ? [`${count} ${label}`] : []));
  const commit = `[\`${report.commit_sha.slice(0, 7)}\`](${repoUrl}/commit/${report.commit_sha})`;
  const hidden = report.hidden_findings > 0 ? ` Display filters hide ${report.hidden_findings}.` : '';
  return `Reviewed ${commit}: ${parts.join(', ') || 'nothing open'}.${hidden}`;
}

export function renderSections(summary: Summary, { explained, listed }: Detail): string {
  const { report, standings, state } = summary;
  const shown = report.findings.filter(({ dismissed, remark }) => !dismissed && !remark);
  const remarks = renderRemarks(
    report.findings,
    (remark) => urlOf(remark, summary),
    Math.max(0, listed - shown.length),
  );
  const ranked = shown.map((finding, rank) => ({ finding, rank }));
  const groups = groupBy(ranked, ({ finding }) => standings.get(finding.id)?.status ?? 'unverified');
  const section = (status: Standing['status'] | 'unverified', title: string, wrap: typeof folded): string => {
    const group = groups.get(status) ?? [];
    const whole = group.filter(({ rank }) => rank < explained).map(({ finding }) => renderWhole(finding, summary));
    const lines = group
      .filter(({ rank }) => rank >= explained && rank < listed)
      .map(({ finding }) => renderLine(finding, summary));
    return wrap(`${title} (${group.length})`, paragraphs(...whole, lines.join('\n')));
  };
  const fixed = state.fixed
    .slice(0, Math.max(0, listed - shown.length))
    .map(({ severity, title, file }) => `- ${severity}: ${inline(title)}${file && ` — ${code(file)}`}`);
  const dismissed = report.findings.filter((finding) => finding.dismissed);
  const dismissedLines = dismissed
    .slice(0, Math.max(0, listed - shown.length - fixed.length))
    .map((finding) => renderLine(finding, summary));
  return paragraphs(
    section('new', 'New', headed),
    section('open', 'Still Open', headed),
    headed(`Fixed (${state.fixed.length})`, fixed.join('\n')),
    folded(`Remarks (${remarksOf(report.findings).count})`, remarks),
    section('folded', 'Minor findings on lines that an earlier review had read', folded),
    section('unverified', 'Unverified / Low-Confidence', folded),
    folded(`Dismissed by a maintainer (${dismissed.length})`, dismissedLines.join('\n')),
  );
}

function headed(title: string, content: string): string {
  return content && `## ${title}\n\n${content}`;
}

function renderWhole(finding: Finding, summary: Summary): string {
  return renderFinding(finding, { url: urlOf(finding, summary), thread: threadLink(finding, summary) });
}

function renderLine(finding: Finding, summary: Summary): string {
  const parts = [
    `- **${finding.id}** ${inline(truncate(finding.title, 200))}`,
    renderPlace(finding, urlOf(finding, summary)),
    threadLink(finding, summary),
  ];
  return parts.filter(Boolean).join(' — ');
}

function threadLink({ id }: Finding, { standings }: Summary): string | undefined {
  const url = standings.get(id)?.threadUrl;
  return url && `[thread](${url})`;
}

function urlOf(finding: Finding, { repoUrl, report }: Summary): string | undefined {
  if (!hasHeadLines(finding)) return undefined;
  const { file, line, line_end: end } = finding;
  const path = encodeURI(file).replace(/[#?()&@]/g, (character) => `%${character.charCodeAt(0).toString(16)}`);
  // Without `plain`, GitHub renders a document and ignores the lines.
  return `${repoUrl}/blob/${report.commit_sha}/${path}?plain=1#L${line}${end ? `-L${end}` : ''}`;
}
