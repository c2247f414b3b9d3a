import type { Capture, Proposal } from '../core/report.ts';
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

function renderProposal({ title, path, kind, rationale, body }: Proposal): string {
  return paragraphs(
    `### ${inline(title)}`,
    `**Page**: ${code(path)} (${kind})`,
    labelled('Rationale', rationale),
    codeBlock(body, 'markdown'),
  );
}
