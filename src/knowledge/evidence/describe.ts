// No commit id goes into these texts: they are part of session-cache keys, which must survive a rebase.
import { delimit } from '../../core/template.ts';
import { oneLine, plural } from '../../core/text.ts';
import type { Drift, Drifted } from './check.ts';

/** The citations that do not hold, by the name that a session opens their page with. */
export interface EvidenceCheck {
  memory: Map<string, Drifted[]>;
  patterns: Map<string, Drifted[]>;
}

const MAX_BLOCK_CHARACTERS = 4000;
const MAX_PER_PAGE = 5;
const ADVICE =
  'These pages cite code that is no longer where they say. Their lessons may still hold, but check what they claim about that code before you rely on it.';

export function describeDrift({ citation: { path, symbol }, drift }: Drifted): string {
  return oneLine(`\`${path}${symbol ? `#${symbol}` : ''}\` ${predicateOf(drift)}.`);
}

function predicateOf(drift: Drift): string {
  switch (drift.kind) {
    case 'moved':
      return `has moved to \`${drift.to}\``;
    case 'deleted':
      return 'is gone: it was deleted';
    case 'symbol-gone':
      return 'is gone: no code has that name';
    case 'symbol-elsewhere':
      return 'is no longer in that file, and may have moved';
    case 'unseen':
      return 'was not found: it may be on a branch that is not merged, or in history that is not at hand';
  }
}

/** For a prompt. Empty when every citation holds. */
export function evidenceBlock(check: EvidenceCheck | undefined): string {
  const lines = [
    ...[...(check?.patterns ?? [])].map(([name, drifts]) => `- pattern "${name}": ${summaryOf(drifts)}`),
    ...[...(check?.memory ?? [])].map(([name, drifts]) => `- memory ${name}: ${summaryOf(drifts)}`),
  ];
  if (lines.length === 0) return '';
  let characters = 0;
  const shown = lines.filter((line) => {
    characters += line.length;
    return characters <= MAX_BLOCK_CHARACTERS;
  });
  const rest = lines.length - shown.length;
  const more = rest > 0 ? [`Not listed: ${plural(rest, 'page')}. Each says so when you open it.`] : [];
  return delimit('evidence_check', [ADVICE, ...shown, ...more].join('\n'));
}

/** The lines that go before a page when it is opened. */
export function evidenceNote(drifts: Drifted[] | undefined): string[] {
  return drifts ? [`[Evidence check: ${summaryOf(drifts)}]`, ''] : [];
}

function summaryOf(drifts: Drifted[]): string {
  const sentences = [...new Set(drifts.map(describeDrift))];
  const rest = sentences.length - MAX_PER_PAGE;
  return [...sentences.slice(0, MAX_PER_PAGE), ...(rest > 0 ? [`And ${rest} more.`] : [])].join(' ');
}
