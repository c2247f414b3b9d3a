// Finds the code in a model's prose. Renderers write each part anew, so they never depend on how it was delimited.
import { fencesOf } from '../core/fences.ts';

export type Block = { kind: 'text'; lines: string[] } | { kind: 'code'; lines: string[]; language: string };
export type Span = { kind: 'text' | 'code'; text: string };

/** Splits at code fences. One that is never closed runs to the end. */
export function splitBlocks(text: string): Block[] {
  const lines = text.split('\n');
  const blocks: Block[] = [];
  let next = 0;
  for (const { start, close, indent, info } of fencesOf(lines)) {
    const code = lines
      .slice(start + 1, close)
      .map((line) => line.slice(Math.min(indent, line.length - line.trimStart().length)));
    blocks.push({ kind: 'text', lines: lines.slice(next, start) }, { kind: 'code', lines: code, language: info });
    next = close + 1;
  }
  blocks.push({ kind: 'text', lines: lines.slice(next) });
  return blocks.filter(({ lines }) => lines.some((line) => line.trim()));
}

/** Splits one line at code spans. A run of backticks with no partner is text. */
export function splitSpans(line: string): Span[] {
  const runs = [...line.matchAll(/`+/g)];
  const lastOfLength = new Map(runs.map((run) => [run[0].length, run]));
  const spans: Span[] = [];
  let position = 0;
  let open: string | undefined;
  for (const run of runs) {
    if (open ? run[0] !== open : lastOfLength.get(run[0].length) === run) continue;
    const text = line.slice(position, run.index);
    spans.push(open ? { kind: 'code', text: unpad(text) } : { kind: 'text', text });
    open = open ? undefined : run[0];
    position = run.index + run[0].length;
  }
  return [...spans, { kind: 'text', text: line.slice(position) }];
}

/** Splits `  - item` into `  - ` and `item`. A line that is no list item has no marker, and loses its indent. */
export function splitListMarker(line: string): { marker: string; text: string } {
  const marker = /^ {0,8}(?:[-*+]|\d{1,3}[.)]) (?=\s*\S)/.exec(line)?.[0] ?? '';
  return { marker, text: line.slice(marker.length).trim() };
}

function unpad(code: string): string {
  return code.startsWith(' ') && code.endsWith(' ') && code.trim() ? code.slice(1, -1) : code;
}
