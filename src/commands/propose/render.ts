import { groupBy } from '../../core/group.ts';
import type { IssueDraft } from '../../pipeline/issues/offer.ts';
import { code, inline, paragraphs, prose } from '../../report/markdown-text.ts';
import { bullets, renderExisting, renderOpening } from '../../report/repository-report.ts';
import type { FeatureProposal, ProposeReport } from './schema.ts';

const PRIORITY_HEADINGS = { HIGH: 'High Priority', MEDIUM: 'Medium Priority', LOW: 'Low Priority' };

export function renderProposals(report: ProposeReport): string {
  const sections = [...groupBy(report.proposals, ({ priority }) => priority)].flatMap(([priority, proposals]) => [
    `## ${PRIORITY_HEADINGS[priority]} (${proposals.length})`,
    ...proposals.map((proposal) => `### ${proposal.id}: ${inline(proposal.title)}\n\n${bodyOf(proposal, '####')}`),
  ]);
  return `${paragraphs(
    renderOpening('Feature Proposals', report),
    prose(report.repository_overview),
    ...(sections.length > 0 ? sections : ['There is nothing new to propose.']),
    renderExisting(report, 'proposal'),
  )}\n`;
}

/** Each as `--create-issues` would open it. */
export function renderIssues(drafts: IssueDraft[]): string {
  return drafts.map(({ title, body }) => `# ${inline(title)}\n\n${body}\n`).join('\n');
}

export function issueOf(proposal: FeatureProposal): IssueDraft {
  return { title: proposal.title, body: bodyOf(proposal, '##') };
}

function bodyOf(proposal: FeatureProposal, level: string): string {
  const section = (heading: string, text: string): string => text && `${level} ${heading}\n\n${text}`;
  const areas = proposal.affected_areas.map((path) => code(path) + (proposal.new_areas.includes(path) ? ' (new)' : ''));
  return paragraphs(
    `**Category**: ${proposal.category} | **Priority**: ${proposal.priority} | **Scope**: ${proposal.scope}`,
    section('Description', prose(proposal.description)),
    section('Motivation', prose(proposal.motivation)),
    section('Affected Areas', bullets(areas)),
    section('Paths That Failed the Check', bullets(proposal.path_problems.map(inline))),
    section('Acceptance Criteria', bullets(proposal.acceptance_criteria.map((text) => `[ ] ${inline(text)}`))),
  );
}
