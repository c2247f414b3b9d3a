import { MARKDOWN_EXTENSION } from '../page.ts';
import type { Span } from './parser-process.ts';

export interface SourceFile {
  path: string;
  /** The whole file. */
  text: string;
  /** The numbers of the lines that count, from 1. Without it, all do. */
  added?: ReadonlySet<number>;
  /** The lines that stand just below removed ones. Removing a line from within an expression makes a new one. */
  belowRemoved?: ReadonlySet<number>;
  /** For a rule that did not apply under this name, every line counts. */
  previousPath?: string;
  /** A lock, vendored or generated file, which only the team's own rules check. */
  machineWritten?: boolean;
  /** Comes back on the file's hits, to tell apart several versions of one path. */
  key?: string;
}

export const MACHINE_LINE_LENGTH = 2000;
/** A longer match is known by its first lines, so that an edit deep inside it does not report it again. */
const SHORT_MATCH_LINES = 12;
const OPENING_LINES = 3;

/** What a bundler or an encoder writes. The built-in rules would only make noise there. */
export function isMachineLine(text = ''): boolean {
  return text.length > MACHINE_LINE_LENGTH;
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
