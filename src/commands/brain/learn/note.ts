import { findSecret } from '../../../core/redact.ts';
import { oneLine, plural, truncate } from '../../../core/text.ts';
import { blocksOf, headingOf } from '../../../knowledge/markdown.ts';
import { inline, paragraphs } from '../../../report/markdown-text.ts';
import type { Tally } from './tally.ts';

type Rejection = Tally['rejections'][number];

export const LEARNED_MARKER = '<!-- planwerk-agent: learned v1 -->';
const HEADING = /^not a finding:?$/i;
const MAX_THREADS = 8;
const MAX_REASONS = 2;
const MAX_REASON_CHARACTERS = 400;

/** It holds links and maintainers' words alone. A finding's own text is left out, since an outsider can steer it. */
export function renderNote(rejections: Rejection[], kind: string, redact: (text: string) => string): string {
  const lines = rejections
    .toSorted((a, b) => Math.sign(b.reasons.length) - Math.sign(a.reasons.length))
    .slice(0, MAX_THREADS)
    .map((rejection) => `- [#${rejection.pull}](${rejection.url}): ${quotesOf(rejection, redact)}`);
  const pulls = plural(new Set(rejections.map(({ pull }) => pull)).size, 'pull request');
  return paragraphs(
    `Maintainers rejected ${plural(rejections.length, 'finding')} ${kind}, on ${pulls}. A case that one of their reasons covers is not a finding.`,
    lines.join('\n'),
  );
}

export function isQuotable(text: string, redact: (text: string) => string): boolean {
  return !findSecret(text) && redact(text) === text;
}

function quotesOf({ reasons }: Rejection, redact: (text: string) => string): string {
  const quotes = reasons
    .filter(({ text }) => isQuotable(text, redact))
    .slice(0, MAX_REASONS)
    .map(({ author, text }) => inline(`${author} wrote "${truncate(oneLine(text), MAX_REASON_CHARACTERS)}"`));
  return quotes.join('; ') || 'no reason to quote';
}

/** A note that someone has reworded still has its marker, or links one of the threads. */
export function hasNote(page: string, { rejections }: Tally): boolean {
  return page.includes(LEARNED_MARKER) || rejections.some(({ url }) => page.includes(url));
}

/** Adds the note at the end of the page's "Not a finding" section, or in a new one. Every other line stays. */
export function withNote(page: string, note: string): string {
  const lines = page.split(/\r?\n/);
  const headings = [...blocksOf(lines)].flatMap((block) => {
    const heading = headingOf(block);
    return heading ? [{ ...heading, start: block.start }] : [];
  });
  const section = headings.find(({ title }) => HEADING.test(title));
  const next = section && headings.find(({ start, level }) => start > section.start && level <= section.level);
  const end = next?.start ?? lines.length;
  const [before, after] = [lines.slice(0, end), lines.slice(end)].map((part) => part.join('\n').trimEnd());
  const text = `${paragraphs(before, !section && '## Not a finding', LEARNED_MARKER, note, after)}\n`;
  return page.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
}
