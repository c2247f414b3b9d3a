import { type Block, blocksOf, headingOf } from '../markdown.ts';
import type { Pattern } from './pattern.ts';

/** The text under a heading of the body (in any case), without rule blocks. Nothing if it is absent or empty. */
export function patternSection(pattern: Pattern, heading: string): string | undefined {
  const lines = pattern.body.split('\n');
  const section: string[] = [];
  let level: number | undefined;
  for (const block of blocksOf(lines)) {
    const found = headingOf(block);
    if (level === undefined) {
      if (found?.title.replace(/:$/, '').toLowerCase() === heading.toLowerCase()) level = found.level;
    } else if (found && found.level <= level) break;
    else if (!isRule(block)) section.push(lines.slice(block.start, block.end).join('\n'));
  }
  return section.join('\n').trim() || undefined;
}

export function isRule(block: Block): boolean {
  return block.info?.toLowerCase() === 'planwerk-rule';
}
