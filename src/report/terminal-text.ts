import picocolors from 'picocolors';
import wrapAnsi from 'wrap-ansi';
import { defuseCommands, oneLine, stripControl } from '../core/text.ts';
import type { Style } from '../terminal/streams.ts';
import { splitBlocks, splitListMarker, splitSpans } from './prose-parts.ts';

export type Paint = (text: string) => string;

/** Where lines are drawn: the colours, and the columns left after any indent. */
export interface Page {
  colors: ReturnType<typeof picocolors.createColors>;
  width: number;
}

const NARROWEST = 10;
const WIDEST_PROSE = 100;

export function pageFor(style: Style): Page {
  return { colors: picocolors.createColors(style.color), width: Math.max(NARROWEST, style.width) };
}

/** The finished output, with a blank line between blocks. */
export function print(blocks: string[][]): string {
  return `${defuseCommands(spaced(blocks).join('\n'))}\n`;
}

export function spaced(blocks: string[][]): string[] {
  return blocks.filter((block) => block.length > 0).flatMap((block, index) => (index > 0 ? ['', ...block] : block));
}

/** Draws beside `lead`, which is plain text of one column a character, and indents the other lines to match. */
export function hang(page: Page, lead: string, draw: (page: Page) => string[], paint: Paint = String): string[] {
  const indent = ' '.repeat(lead.length);
  return draw({ ...page, width: Math.max(NARROWEST, page.width - lead.length) }).map((line, index) =>
    index === 0 ? paint(lead) + line : line && indent + line,
  );
}

/** Untrusted text as one wrapped paragraph. */
export function paragraph(page: Page, text: string, paint: Paint = String): string[] {
  return text.trim() ? wrap(page, oneLine(text)).map((line) => paint(line)) : [];
}

/** A model's prose, with its lists and code. */
export function proseLines(page: Page, text: string): string[] {
  const blocks = splitBlocks(stripControl(text)).map((block) => {
    if (block.kind === 'code') return hang(page, '  ', (inner) => codeLines(inner, block.lines, page.colors.cyan));
    const lines = block.lines.join('\n').trim().split('\n').map(splitListMarker);
    return lines.flatMap((line) => hang(page, line.marker, (inner) => wrap(inner, highlight(page, line.text))));
  });
  return spaced(blocks);
}

/** Code that a reader may need whole, so long lines are folded. */
export function codeLines(page: Page, lines: string[], paint: Paint = String): string[] {
  return lines.flatMap((line) => fold(plainCode(line), page.width)).map((line) => line && paint(line));
}

/** One line of code, cut to the page. */
export function cutCode(page: Page, line: string): string {
  // Minified code can be megabytes long; no screen column takes more than a few characters.
  const text = plainCode(line.slice(0, page.width * 8));
  return fold(text, page.width).length > 1 ? `${fold(text, page.width - 1)[0]}…` : text;
}

export function heading(page: Page, title: string, paint: Paint = String): string[] {
  const rule = '─'.repeat(Math.max(0, Math.min(page.width, WIDEST_PROSE) - title.length - 1));
  return [`${page.colors.bold(paint(title))} ${page.colors.dim(rule)}`.trimEnd()];
}

/** Wraps text that is already safe to print. */
export function wrap(page: Page, text: string): string[] {
  // In pieces, because wrap-ansi takes quadratic time over a run of words with no width.
  const pieces = text.match(/.{1,2000}(?: |$)|\S+/gs) ?? [''];
  return pieces.flatMap((piece) => wrapAnsi(piece, Math.min(page.width, WIDEST_PROSE), { hard: true }).split('\n'));
}

function highlight({ colors }: Page, line: string): string {
  const text = oneLine(line);
  if (!colors.isColorSupported) return text;
  return splitSpans(text)
    .map((span) =>
      span.kind === 'code'
        ? colors.cyan(span.text)
        : span.text.replace(/(?<!\S)\*\*(\w[^*]*)\*\*/g, (_, words: string) => colors.bold(words)),
    )
    .join('');
}

function plainCode(line: string): string {
  return stripControl(line).replaceAll('\n', ' ').replaceAll('\t', '    ').trimEnd();
}

function fold(text: string, width: number): string[] {
  // Measuring is slow, and most code needs none.
  if (text.length <= width && /^[ -~]*$/.test(text)) return [text];
  return wrapAnsi(text, width, { hard: true, wordWrap: false, trim: false }).split('\n');
}
