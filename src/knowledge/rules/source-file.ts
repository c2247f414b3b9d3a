import { splitLines } from '../../core/patch.ts';
import { MARKDOWN_EXTENSION } from '../page.ts';
import type { Span } from './parser-process.ts';

export interface SourceFile {
  path: string;
  /** The whole file. */
  text: string;
  /** The numbers of the lines that count, from 1. Without it, all do. */
  added?: ReadonlySet<number>;
  /** Comes back on the file's hits, to tell apart several versions of one path. */
  key?: string;
}

export const MAX_LINE_LENGTH = 20_000;
/** A longer match is known by its first lines, so that an edit deep inside it does not report it again. */
const SHORT_MATCH_LINES = 12;
const OPENING_LINES = 3;
const MINIFIABLE = /\.([cm]?js|css)$/i;
const MINIFIED_LINE_LENGTH = 500;
const MINIFIED_SIZE = 2000;

/** The lines of a file, with an empty one in place of each that is too long to check. */
export function checkableLines({ text, added }: SourceFile): { lines: string[]; overlong: Set<number> } {
  const overlong = new Set<number>();
  const lines = splitLines(text.replace(/^\uFEFF/, '')).map((line, index) => {
    if (line.length <= MAX_LINE_LENGTH) return line;
    if (added?.has(index + 1) ?? true) overlong.add(index + 1);
    return '';
  });
  return { lines, overlong };
}

export function isMinified({ path, text }: SourceFile, lineCount: number): boolean {
  if (!MINIFIABLE.test(path)) return false;
  return /\.min\.\w+$/i.test(path) || text.length > Math.max(MINIFIED_SIZE, lineCount * MINIFIED_LINE_LENGTH);
}

/** A pattern quotes what its own rule forbids. */
export function isPatternPage({ path, text }: SourceFile): boolean {
  return MARKDOWN_EXTENSION.test(path) && /^\uFEFF?(#|title:) {1,4}["']?review[ -]pattern ?:/im.test(text);
}

/** The lines of a match that make it new when one of them was added. */
export function tellingLines([line, lineEnd]: Span): number[] {
  const length = lineEnd - line + 1;
  return Array.from({ length: length > SHORT_MATCH_LINES ? OPENING_LINES : length }, (_, index) => line + index);
}
