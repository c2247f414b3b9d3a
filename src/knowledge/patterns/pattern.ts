import type { Severity } from '../../core/severity.ts';
import { type Block, blocksOf, headingOf } from '../markdown.ts';
import type { Definition } from '../rules/definition.ts';

export type Tier = 'built-in' | 'wiki' | 'repository' | 'source';

export const CATEGORIES = ['technology', 'design-principle', 'review', 'general'] as const;
export type Category = (typeof CATEGORIES)[number];

/** The content of a `planwerk-rule` fence. */
export interface RuleBlock {
  text: string;
  /** The line of the file on which the fence opens. */
  line: number;
  /** What `text` says, if it has been read already. */
  definition?: Definition;
}

export interface Pattern {
  name: string;
  tier: Tier;
  /** Within its source. */
  path: string;
  /** The source's label and the path, for messages. */
  origin: string;
  area: string;
  hint: string;
  severity?: Severity;
  category: Category;
  appliesWhen: string[];
  appliesToPaths: string[];
  sources?: string;
  body: string;
  rules?: RuleBlock[];
  /** It was written for another tool, or as plain Markdown. */
  foreign?: boolean;
}

/** Names with the same key are the same name. */
export function nameKey(name: string): string {
  return name.normalize('NFC').toLowerCase();
}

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
