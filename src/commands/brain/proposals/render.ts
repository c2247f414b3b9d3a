import { oneLine } from '../../../core/text.ts';
import type { WikiAddress } from '../../../pipeline/context/wiki.ts';
import type { KeptProposal } from '../../../pipeline/write-back/kept-schema.ts';
import { renderRuleNote } from '../../../report/capture.ts';
import { code, codeBlock, inline, labelled, paragraphs } from '../../../report/markdown-text.ts';

export function wikiLabel(address: WikiAddress): string {
  return address.kind === 'github' ? `${address.repo}.wiki` : address.path;
}

export function renderList(proposals: KeptProposal[]): string {
  const head = ['ID', 'KEPT', 'FROM', 'WIKI', 'KIND', 'PAGE'];
  const rows = proposals.map(({ id, kept_at, command, source, wiki, kind, path }) =>
    [id, kept_at.slice(0, 10), `${command} ${source}`, wikiLabel(wiki), kind, path].map(oneLine),
  );
  const widths = head.map((title, column) =>
    rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), title.length),
  );
  const lines = [head, ...rows].map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  '));
  return lines.map((line) => `${line.trimEnd()}\n`).join('');
}

export function renderKept(proposal: KeptProposal): string {
  const { id, title, path, kind, wiki, command, source, rationale, body, rule } = proposal;
  return `${paragraphs(
    `# ${id}: ${inline(title)}`,
    `**Page**: ${code(path)} (${kind}) in ${code(wikiLabel(wiki))}`,
    `**From**: ${command} of ${code(source)}${command === 'review' ? ', so it is pushed only after a yes on a terminal' : ''}`,
    labelled('Rationale', rationale),
    renderRuleNote(rule),
    codeBlock(body, 'markdown'),
  )}\n`;
}
