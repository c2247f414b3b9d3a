import type { SyncEntry, SyncReport } from '../../core/sync-schema.ts';
import { plural } from '../../core/text.ts';
import { code, inline, labelled, paragraphs } from '../../report/markdown-text.ts';

export function renderSync({ repo, commit_sha, wiki_repo, wiki_commit, pages, entries, notices }: SyncReport): string {
  const wiki = `${inline(wiki_repo)}${wiki_commit ? ` @ ${wiki_commit.slice(0, 7)}` : ''}`;
  const outcome = entries.length === 0 ? 'None is stale or redundant.' : `Flagged ${entries.length}.`;
  return `${paragraphs(
    `# Wiki Sync: ${inline(repo)}`,
    `> Wiki: ${wiki}`,
    pages === 0
      ? 'The wiki has no patterns or memory pages.'
      : `Checked ${plural(pages, 'page')} against ${commit_sha.slice(0, 7)}. ${outcome}`,
    renderSection('Stale', entries),
    renderSection('Redundant', entries),
    notices.length > 0 && paragraphs('## Notes', notices.map((notice) => `- ${inline(notice)}`).join('\n')),
  )}\n`;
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
