import { GUTTER } from './quote.ts';

export interface Fix {
  quote: string;
  /** What the model wrote to replace the quote. */
  code: string;
}

const LINE_COMMENT = /\/\/|#|--/;

/**
 * The text that replaces `lines` as a whole. It is applied with one click, so it is undefined wherever the model could
 * have meant two things. `file` shows how this code is indented.
 */
export function replacementFor(lines: string[], fix: Fix, file: string[]): string | undefined {
  const [quote, code] = [tidy(fix.quote), tidy(fix.code)];
  const original = lines.join('\n');
  const [before = '', after, ...more] = original.split(quote.trim());
  if (after === undefined || more.length > 0 || code.trim() === '' || code === quote) return undefined;
  if (hasDebris(code, quote) || disturbs(code.trim(), quote.trim(), before.trim(), after.trim())) return undefined;
  const start = before.trim() === '' ? indented(code, quote, before) : inline(code, quote, before);
  if (start === undefined) return undefined;
  const replacement = after.trim() === '' ? start : start.trimEnd() + after;
  const moved = code.trim() === quote.trim();
  const fits = (moved || staysInBlock(replacement, lines)) && isIndentedLike(replacement, file);
  return fits && replacement !== original ? replacement : undefined;
}

function tidy(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(/\n$/, '');
}

function indentOf(text: string): string {
  return /^[ \t]*/.exec(text)?.[0] ?? '';
}

/** A fence, the patch's gutter, or the mark that stands for a byte that could not be decoded. */
function hasDebris(code: string, quote: string): boolean {
  return code.includes('\ufffd') || [/^\s*```/, GUTTER].some((mark) => mark.test(code) && !mark.test(quote));
}

/** Whether the code repeats the rest of a line that is quoted in part, or would turn it into a comment. */
function disturbs(code: string, quote: string, before: string, after: string): boolean {
  if (code.startsWith(before) && !quote.startsWith(before)) return true;
  if (code.endsWith(after) && !quote.endsWith(after)) return true;
  return after !== '' && LINE_COMMENT.test(code) && !LINE_COMMENT.test(quote);
}

function indented(code: string, quote: string, indent: string): string | undefined {
  if (indentOf(code) === indent) return code;
  // Without its first line's true depth, nothing tells what depth the other lines are counted from.
  if (code.includes('\n')) return undefined;
  if (indentOf(code) === indentOf(quote)) return indent + code.trimStart();
  const onlyMoved = code.trim() === quote.trim() && indentOf(quote) === indent && indentOf(code) !== '';
  return onlyMoved ? code : undefined;
}

function inline(code: string, quote: string, before: string): string | undefined {
  return code.includes('\n') || indentOf(code) !== indentOf(quote) ? undefined : before + code.trimStart();
}

function indentsOf(lines: string[]): string[] {
  return lines.filter((line) => line.trim() !== '').map(indentOf);
}

function staysInBlock(replacement: string, lines: string[]): boolean {
  const depths = indentsOf(lines);
  return indentsOf(replacement.split('\n')).every((indent) => depths.some((depth) => indent.startsWith(depth)));
}

/** No tabs in a file of spaces, and no spaces in a file of tabs. */
function isIndentedLike(replacement: string, file: string[]): boolean {
  const used = new Set(indentsOf(file).join(''));
  return used.size === 0 || [...indentsOf(replacement.split('\n')).join('')].every((blank) => used.has(blank));
}
