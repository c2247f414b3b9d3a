export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;
export type Effort = (typeof EFFORTS)[number];

export interface Tier {
  model: string;
  effort: Effort;
  /** Such as `opus`, if the user named a family and left the version to us, or to Claude Code's own pins. */
  alias?: string;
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

export function tierOf(name: string, effort: Effort): Tier {
  return { model: modelId(name), effort, ...(ALIASES.has(name.toLowerCase()) && { alias: name.toLowerCase() }) };
}

/** `claude-opus-5-5` of a cloud's `us.anthropic.claude-opus-5-5-v1:0`. */
export function plainModelId(name: string): string | undefined {
  return /claude-[a-z]+-\d(?:-\d{1,2})?(?!\d)/.exec(name)?.[0];
}
