import { UserError } from '../../core/errors.ts';
import type { StopState } from './options.ts';

/** Ends the work on one issue. */
export class Stop extends UserError {
  constructor(
    readonly state: StopState,
    message: string,
  ) {
    super(message);
  }
}

/** The statuses with which a session stops the run. */
export const STOP_STATES = { BLOCKED: 'blocked', NEEDS_CONTEXT: 'needs-context', PARTIAL: 'partial' } as const;
