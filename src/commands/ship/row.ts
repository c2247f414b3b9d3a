import type { SubIssue } from './graph.ts';
import type { IssueRecord } from './state.ts';

export type Result = 'merged' | 'already merged' | 'nothing to ship' | 'stopped at green CI' | 'skipped';
export type Stage = 'waiting' | 'implementing' | 'waiting for CI' | 'merging';

/** Where one sub-issue stands in this run. */
export interface Row {
  issue: SubIssue;
  status: Stage | Result;
  /** Sentences, not to be trusted. */
  notes: string[];
  record: IssueRecord;
}

/** What the next run should find, if this one is killed now. */
export function recordOf({ status, record }: Row): IssueRecord {
  return status === 'implementing' || status === 'waiting for CI' ? { ...record, unmetered: true } : record;
}

export function isDelivered({ status }: Row): boolean {
  return status === 'merged' || status === 'already merged';
}
