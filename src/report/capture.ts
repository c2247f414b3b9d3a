import type { Backtest, Capture, Proposal } from '../core/report.ts';
import { oneLine, plural } from '../core/text.ts';
import { code, codeBlock, inline, labelled, paragraphs } from './markdown-text.ts';

export function renderCapture(repo: string, { patterns, memory }: Capture): string {
  return `${paragraphs(
    `# Captured Knowledge: ${inline(repo)}`,
    renderProposals('Proposed Review Patterns', patterns),
    renderProposals('Proposed Memory Pages', memory),
    patterns.length + memory.length === 0 && 'Nothing to propose for the wiki.',
  )}\n`;
}

function renderProposals(title: string, proposals: Proposal[]): string {
  return proposals.length > 0 ? paragraphs(`## ${title} (${proposals.length})`, ...proposals.map(renderProposal)) : '';
}

function renderProposal({ title, path, kind, rationale, body, rule }: Proposal): string {
  return paragraphs(
    `### ${inline(title)}`,
    `**Page**: ${code(path)} (${kind})`,
    labelled('Rationale', rationale),
    renderRuleNote(rule),
    codeBlock(body, 'markdown'),
  );
}

export function renderRuleNote(rule: Proposal['rule']): string {
  if (!rule) return '';
  const hits = rule.backtest?.hits.map((hit) => `- ${code(`${hit.commit.slice(0, 7)} ${hitLine(hit)}`)}`) ?? [];
  return paragraphs(`**Rule**: ${inline(ruleNote(rule))}`, hits.join('\n'));
}

export function ruleNote({ kept, reason, backtest, today }: NonNullable<Proposal['rule']>): string {
  if (!kept) return `Left out, because ${reason}`;
  const history = backtest ? backtestSummary(backtest) : (reason ?? 'There was no history to backtest it on.');
  const first = today?.first.length ? `: ${today.first.join(', ')}` : '';
  const now = today ? ` It matches ${plural(today.lines, 'line')} of today's code${first}.` : '';
  return `It passes its examples and matches the finding's code. ${history}${now}`;
}

export function backtestSummary(backtest: Backtest): string {
  const { commits, flagged_commits, flagged_lines, changed_later, skipped_commits, shallow, stopped } = backtest;
  const share = Number(((100 * flagged_commits) / commits).toPrecision(3));
  const cause = stopped === 'hits' ? 'it matches too many lines' : 'it ran out of time';
  return [
    commits === 0
      ? 'No commit was replayed.'
      : `It would have flagged ${flagged_commits} of ${plural(commits, 'commit')} (${share}%).`,
    flagged_lines > 0 && `Changed later: ${changed_later} of ${plural(flagged_lines, 'flagged line')}.`,
    skipped_commits > 0 && `Skipped as too large: ${plural(skipped_commits, 'commit')}.`,
    backtest.skipped_files > 0 && `Skipped as minified or too large: ${plural(backtest.skipped_files, 'file')}.`,
    stopped && `The newest commits were not replayed, because ${cause}.`,
    shallow && 'This clone is shallow, so older commits are missing; git fetch --unshallow gets them.',
  ]
    .filter(Boolean)
    .join(' ');
}

export function hitLine({ path, line, changed_in }: Backtest['hits'][number]): string {
  return `${oneLine(path)}:${line} (${changed_in ? `changed in ${changed_in.slice(0, 7)}` : 'unchanged'})`;
}
