import { fenceAt } from '../core/fences.ts';
/** Just enough of Markdown's block structure to tell a page's own lines from its examples and metadata. */
export interface Block {
  kind: 'line' | 'fence' | 'comment' | 'front-matter';
  /** Index of its first line. */
  start: number;
  /** Index past its last line. */
  end: number;
  /** Without the delimiter lines of a fence or of front matter. */
  text: string;
  /** What follows a fence's opening delimiter. */
  info?: string;
}

export interface Field {
  key: string;
  value: string;
  bold: boolean;
}

const FIELD = /^ {0,3}(?:[-*+] )?(\*\*|__)?([a-z][a-z _-]{0,30}?) ?(?:\1 ?:|:\1)/i;
const HEADING = /^ {0,3}(#{1,6})\s/;
const YAML_KEY = /^["']?[\p{L}_][\p{L}\p{N} _.-]{0,60}["']?:(\s|$)/u;

export function* blocksOf(lines: string[]): Generator<Block> {
  let atTop = true;
  for (let start = 0; start < lines.length; ) {
    const block: Block = (atTop ? frontMatterAt(lines, start) : undefined) ??
      codeAt(lines, start) ??
      commentAt(lines, start) ?? { kind: 'line', start, end: start + 1, text: lines[start] ?? '' };
    atTop &&= block.kind === 'comment' || (block.kind === 'line' && block.text.trim() === '');
    yield block;
    start = block.end;
  }
}

/** `**Key**: value`, however the colon, the emphasis and the key's case are written. */
export function fieldOf(line: string): Field | undefined {
  const match = FIELD.exec(line);
  if (!match) return undefined;
  return { key: fieldKey(match[2] ?? ''), value: line.slice(match[0].length).trim(), bold: match[1] !== undefined };
}

export function fieldKey(written: string): string {
  return written.toLowerCase().replace(/[ _-]/g, '');
}

export function headingOf(block: Block): { level: number; title: string } | undefined {
  const match = block.kind === 'line' ? HEADING.exec(block.text) : null;
  if (!match) return undefined;
  const title = oneLine(block.text.slice(match[0].length)).replace(/ #+$/, '');
  return { level: match[1]?.length ?? 1, title };
}

export function oneLine(text: string): string {
  return text
    .replace(/(?!\s)\p{Cc}/gu, '')
    .replace(/\s+/g, ' ')
    .trim();
}

function frontMatterAt(lines: string[], start: number): Block | undefined {
  if (lines[start]?.trimEnd() !== '---') return undefined;
  const close = indexFrom(lines, start + 1, (line) => line.trimEnd() === '---');
  if (close === lines.length) return undefined;
  const inside = lines.slice(start + 1, close);
  // Two horizontal rules around prose are not front matter.
  const first = inside.find((line) => line.trim() !== '' && !line.startsWith('#'));
  if (first !== undefined && !YAML_KEY.test(first)) return undefined;
  return { kind: 'front-matter', start, end: close + 1, text: inside.join('\n') };
}

function codeAt(lines: string[], start: number): Block | undefined {
  const fence = fenceAt(lines, start);
  return (
    fence && {
      kind: 'fence',
      start,
      end: fence.close + 1,
      text: lines.slice(start + 1, fence.close).join('\n'),
      info: fence.info,
    }
  );
}

function commentAt(lines: string[], start: number): Block | undefined {
  if (!lines[start]?.trimStart().startsWith('<!--')) return undefined;
  const end = indexFrom(lines, start, (line) => line.includes('-->')) + 1;
  return { kind: 'comment', start, end, text: lines.slice(start, end).join('\n') };
}

/** The number of lines when none matches: an unclosed block runs to the end of the page. */
function indexFrom(lines: string[], from: number, matches: (line: string) => boolean): number {
  let index = from;
  while (index < lines.length && !matches(lines[index] ?? '')) index++;
  return index;
}
