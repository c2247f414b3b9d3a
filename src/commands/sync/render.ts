import { plural } from '../../core/text.ts';
import { code, inline, labelled, paragraphs } from '../../report/markdown-text.ts';
import type { SyncEntry, SyncEvidence, SyncReport } from './schema.ts';

export function renderSync(report: SyncReport): string {
  const { repo, commit_sha, wiki_repo, wiki_commit, pages, engine, entries, evidence, notices } = report;
  const wiki = `${inline(wiki_repo)}${wiki_commit ? ` @ ${wiki_commit.slice(0, 7)}` : ''}`;
  const healthy = engine === 'rules' ? 'None refers to code that is gone.' : 'None is stale or redundant.';
  const outcome = entries.length === 0 ? healthy : `Flagged ${entries.length}.`;
  return `${paragraphs(
    `# Wiki Sync: ${inline(repo)}`,
    `> Wiki: ${wiki}`,
    pages === 0
      ? 'The wiki has no patterns or memory pages.'
      : `Checked ${plural(pages, 'page')} against ${commit_sha.slice(0, 7)}. ${outcome}`,
    engine === 'rules' && 'No model read the pages: only their references to code were checked.',
    renderSection('Stale', entries),
    renderSection('Redundant', entries),
    renderEvidence(evidence, engine === 'rules'),
    notices.length > 0 && paragraphs('## Notes', notices.map((notice) => `- ${inline(notice)}`).join('\n')),
  )}\n`;
}

/** The rules have given what is gone as their reasons already. */
function renderEvidence(evidence: SyncEvidence[], byRules: boolean): string {
  const lines = evidence
    .filter(({ state }) => !byRules || state !== 'gone')
    .map(({ page, detail }) => `- ${code(page)}: ${inline(detail)}`);
  return lines.length > 0 ? paragraphs(`## References to update (${lines.length})`, lines.join('\n')) : '';
}

function renderSection(title: string, all: SyncEntry[]): string {
  const entries = all.filter(({ classification }) => classification === title.toLowerCase());
  return entries.length > 0 ? paragraphs(`## ${title} (${entries.length})`, ...entries.map(renderEntry)) : '';
}

function renderEntry({ path, confidence, superseded_by, reason }: SyncEntry): string {
  const facts = [
    `**Confidence**: ${confidence}${confidence === 'uncertain' ? ', so it is not pruned' : ''}`,
    ...(superseded_by ? [`**Superseded by**: ${code(superseded_by)}`] : []),
  ];
  return paragraphs(`### ${code(path)}`, facts.join(' — '), labelled('Reason', reason));
}
