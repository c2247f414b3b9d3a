// Findings that name no pattern and keep being rejected for one reason.

import { sha256 } from '../../../core/hash.ts';
import { oneLine, truncate } from '../../../core/text.ts';
import { describeSameDefect } from '../../../findings/similarity.ts';
import { inline, paragraphs } from '../../../report/markdown-text.ts';
import { isQuotable, LEARNED_MARKER, renderNote } from './note.ts';
import { MIN_PULLS, type NoteProposal, type Tally } from './tally.ts';

type Rejection = Tally['rejections'][number];

/** Each group was rejected on enough pull requests, and has a maintainer's reason. */
export function recurring(rejections: Rejection[], redact: (text: string) => string): Rejection[][] {
  const groups: Rejection[][] = [];
  const reasonOf = ({ reasons }: Rejection): { title: string; problem: string } => ({
    title: reasons[0]?.text ?? '',
    problem: '',
  });
  const alike = (a: Rejection, b: Rejection): boolean =>
    a.reasons[0] && b.reasons[0]
      ? describeSameDefect(reasonOf(a), reasonOf(b))
      : describeSameDefect(a.finding, b.finding);
  for (const rejection of rejections.toSorted(
    (a, b) => Math.sign(b.reasons.length) - Math.sign(a.reasons.length) || a.pull - b.pull,
  )) {
    const reasons = rejection.reasons.filter(({ text }) => isQuotable(text, redact));
    const group = groups.find(([first]) => first && alike(first, { ...rejection, reasons }));
    if (group) group.push({ ...rejection, reasons });
    else if (reasons.length > 0) groups.push([{ ...rejection, reasons }]);
  }
  return groups.filter((group) => new Set(group.map(({ pull }) => pull)).size >= MIN_PULLS);
}

/** In the maintainers' words alone. `memory` is the text of the pages that exist. */
export function proposeMemory(
  rejections: Rejection[],
  memory: string[],
  redact: (text: string) => string,
): NoteProposal {
  const reason = oneLine(rejections[0]?.reasons[0]?.text ?? '');
  const title = truncate(reason, 80);
  const slug =
    title
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.slice(0, 8)
      .join('-') ?? sha256(reason).slice(0, 8);
  const path = `memory/not-a-finding-${slug}.md`;
  const note = renderNote(rejections, 'of one kind', redact);
  const proposal = { pattern: title, tier: null, path, note };
  if (memory.some((page) => rejections.some(({ url }) => page.includes(url)))) return { ...proposal, action: 'noted' };
  const content = `${paragraphs(LEARNED_MARKER, `# Not a finding: ${inline(title)}`, `**Summary**: ${inline(truncate(reason, 280))}`, note)}\n`;
  return { ...proposal, action: 'remember', edit: { path, base: undefined, content } };
}
