import type { ItemRef } from '../../core/references.ts';
import { oneLine, truncate } from '../../core/text.ts';
import { fence } from '../../report/markdown-text.ts';
import { keyOf, shortName } from './graph.ts';
import { isDelivered, type Row } from './row.ts';

/** Mermaid refuses to draw more. */
const MAX_EDGES = 500;

const STYLES = {
  delivered: 'stroke:#1a7f37,stroke-width:3px',
  skipped: 'stroke:#cf222e,stroke-width:3px',
  outside: 'stroke-dasharray:4',
};

/** An arrow leads from a blocker to what it blocks. Undefined for a graph that is too large to draw. */
export function renderMermaid(rows: Row[], meta: ItemRef, titleLength: number): string | undefined {
  const ids = new Map<string, string>();
  const lines: string[] = [];
  const add = (ref: ItemRef, texts: string[], style: keyof typeof STYLES | false): string => {
    const id = `n${ids.size}`;
    ids.set(keyOf(ref), id);
    lines.push(`${id}["${texts.map(label).join('<br>')}"]`, ...(style ? [`class ${id} ${style}`] : []));
    return id;
  };
  for (const row of rows) {
    const { ref, title } = row.issue;
    const style = isDelivered(row) ? 'delivered' : row.status === 'skipped' && 'skipped';
    add(ref, [`${shortName(ref, meta)} ${truncate(oneLine(title), titleLength)}`, row.status], style);
  }
  // An outside blocker's title may be private, so it goes by its name alone.
  const idOf = (ref: ItemRef): string => ids.get(keyOf(ref)) ?? add(ref, [shortName(ref, meta)], 'outside');
  const edges = rows.flatMap(({ issue }) => issue.blockers.map(({ ref }) => `${idOf(ref)} --> ${idOf(issue.ref)}`));
  if (edges.length > MAX_EDGES) return undefined;
  const styles = Object.entries(STYLES).map(([name, style]) => `classDef ${name} ${style}`);
  return fence(['flowchart TD', ...lines, ...edges, ...styles].join('\n  '), 'mermaid');
}

/** Mermaid finds directives, and `direction LR`, even between quotes. */
function label(text: string): string {
  return text.replace(/[^\p{L}\p{N} ]|(?<=direction) /gu, (character) => `#${character.codePointAt(0)};`);
}
