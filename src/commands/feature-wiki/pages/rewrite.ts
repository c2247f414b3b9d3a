import { paragraphs } from '../../../core/template.ts';
import { blocksOf, headingOf } from '../../../knowledge/markdown.ts';

/**
 * A section's new text. `escaped` would destroy the links, tables and diagrams that people put in it, so a line or a
 * code block that is carried over stays as it was. Subsections are people's, since the model cannot write a heading.
 */
export function rewritten(before: string, written: string, escaped: (text: string) => string): string {
  const blocks = sourceBlocks(before);
  const firstHeading = blocks.findIndex(({ isHeading }) => isHeading);
  const subsections = firstHeading < 0 ? [] : blocks.splice(firstHeading).filter(({ isClosed }) => isClosed);
  const originals = new Map(
    blocks.filter(({ isClosed }) => isClosed).map(({ source }) => [escaped(source).trim(), source]),
  );
  const text = sourceBlocks(escaped(written)).map(({ source }) => originals.get(source.trim()) ?? source);
  return paragraphs(text.join('\n'), subsections.map(({ source }) => source).join('\n'));
}

function sourceBlocks(text: string): { source: string; isHeading: boolean; isClosed: boolean }[] {
  const lines = text.split('\n');
  return [...blocksOf(lines)].map((block) => ({
    source: lines.slice(block.start, block.end).join('\n'),
    isHeading: headingOf(block) !== undefined,
    isClosed: block.end <= lines.length,
  }));
}
