import * as z from 'zod';
import { HiddenData } from '../../report/comment/hidden.ts';

const VERSION = 1;

const recordSchema = z.object({
  /** `owner/repo#N`, in lower case. */
  issue: z.string(),
  pull: z.int().positive().optional(),
  /** Over all runs; null when a model had no price. */
  usd: z.number().nonnegative().nullable(),
  /** A run was spending on it and never said how much, so `usd` is a lower bound. */
  unmetered: z.literal(true).optional(),
});

const STATE = new HiddenData({
  opening: 'planwerk-agent:ship ',
  version: VERSION,
  name: 'the ship summary on this issue',
  schema: z.object({ version: z.literal(VERSION), issues: z.array(recordSchema) }),
});

/** What one run leaves for the next about a sub-issue. */
export type IssueRecord = z.infer<typeof recordSchema>;

export function renderState(issues: IssueRecord[]): string {
  return STATE.render({ version: VERSION, issues });
}

export function readState(body: string): IssueRecord[] | undefined {
  return STATE.read(body)?.issues;
}
