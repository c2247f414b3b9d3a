// Finds the code in a model's prose. Renderers write each part anew, so they never depend on how it was delimited.

export type Block = { kind: 'text'; lines: string[] } | { kind: 'code'; lines: string[]; language: string };
export type Span = { kind: 'text' | 'code'; text: string };

/** Splits at code fences. One that is never closed runs to the end. */
export function splitBlocks(text: string): Block[] {
  let block: Block = { kind: 'text', lines: [] };
  const blocks: Block[] = [block];
  let open: { indent: number; fence: string } | undefined;
  for (const line of text.split('\n')) {
    const indent = line.length - line.trimStart().length;
    const fence = /^(`{3,}|~{3,})/.exec(line.slice(indent))?.[0] ?? '';
    const info = line.slice(indent + fence.length).trim();
    if (!open && fence && !info.includes('`')) {
      open = { indent, fence };
      block = { kind: 'code', lines: [], language: info };
      blocks.push(block);
    } else if (open && fence.startsWith(open.fence) && !info) {
      open = undefined;
      block = { kind: 'text', lines: [] };
      blocks.push(block);
    } else {
      block.lines.push(line.slice(Math.min(indent, open?.indent ?? 0)));
    }
  }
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
