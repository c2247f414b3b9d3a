// Cuts Markdown into pieces that each render alone, and that join to the exact text.
import { fencesOf } from '../../core/fences.ts';

export interface Piece {
  text: string;
  /** The line that opened the code block in which the piece starts. */
  reopens: string | undefined;
  /** The fence that closes the code block in which it ends. */
  closes: string | undefined;
}

interface Fence {
  line: string;
  ticks: string;
}

/** A longer fence line is not repeated, so that a piece's size has a bound. */
const MAX_FENCE_LINE = 200;

/** Each piece, as `displayed`, has at most `max` UTF-16 units. */
export function cutText(whole: string, max: number): Piece[] {
  const room = max - 2 * (MAX_FENCE_LINE + 1);
  const pieces: Piece[] = [];
  let reopens: string | undefined;
  for (let start = 0; start < whole.length; ) {
    const end = whole.length - start <= room ? whole.length : start + cutWithin(whole.slice(start, start + room));
    const text = whole.slice(start, end);
    const open = openFence(reopens ? `${reopens}\n${text}` : text);
    const repeatable = open && open.line.length <= MAX_FENCE_LINE ? open : undefined;
    pieces.push({ text, reopens, closes: repeatable?.ticks });
    reopens = repeatable?.line;
    start = end;
  }
  return pieces;
}

export function displayed({ text, reopens, closes }: Piece): string {
  return `${reopens ? `${reopens}\n` : ''}${text}${closes ? `\n${closes}` : ''}`;
}

/** The reverse of `displayed`. */
export function withoutAddedFences(text: string, added: { reopens: boolean; closes: boolean }): string {
  const start = added.reopens ? text.indexOf('\n') + 1 : 0;
  const end = added.closes ? text.lastIndexOf('\n') : text.length;
  return text.slice(start, end < start ? text.length : end);
}

/** The code block that is still open at the end of the text. */
export function openFence(text: string): Fence | undefined {
  const lines = text.split('\n');
  const last = [...fencesOf(lines, 3)].at(-1);
  return last?.close === lines.length ? { line: lines[last.start]?.trimEnd() ?? '', ticks: last.ticks } : undefined;
}

/** Before a section if there is one in the second half, else after a paragraph, a line or a word. */
function cutWithin(window: string): number {
  for (const boundary of ['\n## ', '\n\n', '\n', ' ']) {
    const index = window.lastIndexOf(boundary);
    if (index > window.length / 2) return index + (boundary === '\n\n' ? 2 : 1);
  }
  const codePoints = window.replace(/[\ud800-\udbff]$/, '');
  // The last character may go on past the window, as an emoji of several code points does.
  return new Intl.Segmenter().segment(codePoints).containing(codePoints.length - 1)?.index || codePoints.length;
}
