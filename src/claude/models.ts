export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;
export type Effort = (typeof EFFORTS)[number];

export interface Tier {
  model: string;
  effort: Effort;
}

export interface Tiers {
  main: Tier;
  /** Secondary read-only passes. */
  finder: Tier;
  /** Repairs an invalid answer and merges duplicates. */
  structure: Tier;
}

const ALIASES = new Map([
  ['opus', 'claude-opus-5-6'],
  ['sonnet', 'claude-sonnet-5-6'],
  ['haiku', 'claude-haiku-5-5'],
  ['fable', 'claude-fable-5-2'],
]);

export function modelId(name: string): string {
  return ALIASES.get(name.toLowerCase()) ?? name;
}
