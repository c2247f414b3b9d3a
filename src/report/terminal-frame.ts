import type { Finding } from '../core/report.ts';
import { codeLines, cutCode, hang, type Page, type Paint } from './terminal-text.ts';

/** The quoted lines, marked and numbered, in the code around them. Without a frame, only the quote. */
export function drawFrame(page: Page, finding: Finding, accent: Paint): string[] {
  const { dim } = page.colors;
  const { frame } = finding;
  if (!frame) {
    const lines = quotedLines(finding);
    return dedent(lines).flatMap((line) => hang(page, '│ ', (inner) => [cutCode(inner, line)], dim));
  }
  const digits = String(frame.first_line + frame.lines.length - 1).length;
  return dedent(frame.lines).flatMap((line, index) => {
    const number = frame.first_line + index;
    const quoted = isQuoted(finding, number);
    const gutter = `${quoted ? '>' : ' '} ${String(number).padStart(digits)} │`;
    const text = cutCode({ ...page, width: Math.max(2, page.width - gutter.length - 1) }, line);
    return quoted ? accent(gutter) + (text && ` ${text}`) : dim(gutter + (text && ` ${text}`));
  });
}

/** The quoted lines and what replaces them. */
export function drawReplacement(page: Page, finding: Finding, replacement: string): string[] {
  const { red, green } = page.colors;
  const before = quotedLines(finding);
  return dedent([...before, ...linesOf(replacement)]).flatMap((line, index) =>
    index < before.length
      ? hang(page, '- ', (inner) => [red(cutCode(inner, line))], red)
      : hang(page, '+ ', (inner) => codeLines(inner, [line], green), green),
  );
}

function quotedLines(finding: Finding): string[] {
  const { frame, line = 0, line_end: end = line } = finding;
  const framed = frame?.lines.filter((_, index) => isQuoted(finding, frame.first_line + index)) ?? [];
  // A frame may hold only the start of a long quote.
  return framed.length > end - line || !finding.code_snippet ? framed : linesOf(finding.code_snippet);
}

function isQuoted({ line, line_end: end }: Finding, number: number): boolean {
  return line !== undefined && number >= line && number <= Math.max(line, end ?? line);
}

function linesOf(code: string): string[] {
  return code.replace(/\n$/, '').split('\n');
}

/** Deeply nested code would otherwise be cut before it starts. */
function dedent(lines: string[]): string[] {
  const expanded = lines.map((line) => line.replace(/^[ \t]+/, (indent) => indent.replaceAll('\t', '    ')));
  const indents = expanded.filter((line) => line.trim()).map((line) => line.search(/[^ ]/));
  const shared = indents.reduce((least, indent) => Math.min(least, indent), Number.POSITIVE_INFINITY);
  return expanded.map((line) => line.slice(shared));
}
