import type { ChangedFile, DiffLine, Hunk } from './change.ts';

/** A changed file as the model reads it: each line has a sign, its number, and the exact code after a bar. */
export function renderPatch(file: ChangedFile): string {
  const hunks = file.hunks.map((hunk) => hunk.lines.map(renderLine).join('\n'));
  return `=== ${describeFile(file)}\n${hunks.join('\n...\n')}`.trimEnd();
}

export function describeFile(file: ChangedFile): string {
  const facts = [file.previousPath === undefined ? file.status : `renamed from ${quotePath(file.previousPath)}`];
  if (file.content !== 'text') facts.push(file.content);
  if (file.modeChange) facts.push(`mode ${file.modeChange.from} to ${file.modeChange.to}`);
  if (file.abridged) facts.push('only its start is shown');
  return `${quotePath(file.path)} (${facts.join(', ')})`;
}

/** A name with a line break in it must not pass for a line of the patch. */
export function quotePath(path: string): string {
  return /\p{Cc}/u.test(path) ? JSON.stringify(path) : path;
}

const SIGNS = { added: '+', removed: '-', context: ' ' };

function renderLine(line: DiffLine): string {
  return `${SIGNS[line.kind]}${line.headLine ?? line.baseLine}|${line.text}`;
}

/** A whole file as added lines. */
export function wholeHunk(text: string): Hunk {
  return { lines: splitLines(text).map((line, index) => ({ kind: 'added', text: line, headLine: index + 1 })) };
}

/** A text file's lines, without their endings. */
export function splitLines(text: string): string[] {
  const lines = (text.includes('\r') ? text.replaceAll('\r\n', '\n') : text).split('\n');
  if (lines.at(-1) === '') lines.pop();
  return lines;
}
