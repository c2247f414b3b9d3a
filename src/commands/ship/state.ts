import * as z from 'zod';
import { UserError } from '../../core/errors.ts';
import { hiddenJson, parseHidden } from '../../report/comment/state.ts';

const VERSION = 1;
const START = '<!-- planwerk-agent:ship ';
const END = ' -->';

const recordSchema = z.object({
  /** `owner/repo#N`, in lower case. */
  issue: z.string(),
  pull: z.int().positive().optional(),
  /** Over all runs; null when a model had no price. */
  usd: z.number().nonnegative().nullable(),
  /** A run was spending on it and never said how much, so `usd` is a lower bound. */
  unmetered: z.literal(true).optional(),
});

const stateSchema = z.union([
  z.object({ version: z.literal(VERSION), issues: z.array(recordSchema) }),
  z.object({ version: z.int().gt(VERSION) }).transform(() => 'newer' as const),
]);

/** What one run leaves for the next about a sub-issue. */
export type IssueRecord = z.infer<typeof recordSchema>;

export function renderState(issues: IssueRecord[]): string {
  return `${START}${hiddenJson({ version: VERSION, issues })}${END}`;
}

/** Undefined when the block is missing or damaged. */
export function readState(body: string): IssueRecord[] | undefined {
  const start = body.lastIndexOf(START);
  const state = start < 0 ? undefined : parseHidden(body.slice(start + START.length).split(END, 1)[0], stateSchema);
  if (state === 'newer') {
    throw new UserError(
      'A newer planwerk-agent wrote the ship summary on this issue. Upgrade, or delete that comment.',
    );
  }
  return state?.issues;
}
