import type { Mark } from './records.ts';
import type { Request } from './select.ts';

/** What became of one thread. */
export interface Result {
  request: Request;
  outcome: Mark['outcome'] | 'failed';
  /** The reply, or why it failed. Untrusted. */
  text: string;
  concerns: string[];
  /** The session's commit message. */
  message?: string;
  /** Set once the commit is on GitHub. */
  commit?: string;
  /** The session was an earlier run's. */
  earlier?: boolean;
  replied?: boolean;
  /** By this run. */
  resolved?: boolean;
}

export function markOf({ request, outcome, commit, resolved }: Result): Mark[] {
  return outcome === 'failed' ? [] : [{ thread: request.thread.id, comment: request.last, outcome, commit, resolved }];
}
