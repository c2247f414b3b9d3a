import type { Severity } from '../../core/severity.ts';

export type Tier = 'built-in' | 'wiki' | 'repository' | 'source';

export const CATEGORIES = ['technology', 'design-principle', 'review', 'general'] as const;
export type Category = (typeof CATEGORIES)[number];

/** The content of a `planwerk-rule` fence. */
export interface RuleBlock {
  text: string;
  /** The line of the file on which the fence opens. */
  line: number;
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
}

/** Names with the same key are the same name. */
export function nameKey(name: string): string {
  return name.normalize('NFC').toLowerCase();
}
