import { isUtf8 } from 'node:buffer';
import * as z from 'zod';
import { isText } from '../../core/file-kinds.ts';
import { splitLines } from '../../core/patch.ts';
import { maskPrivateKeys, maskShapes } from '../../core/redact.ts';
import { ToolError } from './tool.ts';

const MAX_PAGE_CHARACTERS = 30_000;
const MAX_LINE_CHARACTERS = 2000;

export const startInput = z.int().min(1).optional().describe('First line to return');

export interface PageRequest {
  start?: number;
  limit: number;
  /** Prefix each line with its number. */
  numbered?: boolean;
  maxLineCharacters?: number;
}

/** Part of a text file, with line numbers. */
export function filePage(bytes: Uint8Array, { start, limit = 500 }: Partial<PageRequest>): string {
  if (!isText(bytes)) throw new ToolError('That is a binary file.');
  const shown = page(splitLines(new TextDecoder().decode(bytes)), { start, limit, numbered: true });
  return isUtf8(bytes)
    ? shown
    : `${shown}\n(The file is not UTF-8: each \ufffd stands for a byte that cannot be shown.)`;
}

/** A bounded run of lines that says how to go on. It gives no total, so an edit further down leaves it the same. */
export function page(lines: string[], request: PageRequest): string {
  const { start = 1, limit, numbered = false, maxLineCharacters = MAX_LINE_CHARACTERS } = request;
  if (lines.length === 0) return '(nothing)';
  if (start > lines.length) throw new ToolError(`There are only ${lines.length} lines.`);
  const shown: string[] = [];
  let size = 0;
  // Masked before the cuts, since part of a secret is not recognised.
  for (const line of maskPrivateKeys(lines).slice(start - 1, start - 1 + limit)) {
    const text = line.length > maxLineCharacters ? `${maskShapes(line).slice(0, maxLineCharacters)} (line cut)` : line;
    size += text.length + 1;
    if (size > MAX_PAGE_CHARACTERS && shown.length > 0) break;
    shown.push(numbered ? `${start + shown.length}|${text}` : text);
  }
  const next = start + shown.length;
  return [...shown, ...(next <= lines.length ? [`(more: start=${next})`] : [])].join('\n');
}
