import { retry } from '../core/retry.ts';
import { GitHubError } from './errors.ts';

const MAX_WRITES = 3;
const SETTLE_MS = 250;

/** Sends a write, if another may still be tried. */
export type Write = <T>(send: () => Promise<T>) => Promise<T>;

/**
 * A write whose answer was lost may have been applied, so `attempt` is then called again. It must begin by reading what
 * is there, and write only what is still missing. The last call may only look.
 */
export function untilSettled<T>(attempt: (write: Write, isRepeat: boolean) => Promise<T>): Promise<T> {
  const lost: unknown[] = [];
  const write: Write = async (send) => {
    if (lost.length === MAX_WRITES) throw lost.at(-1);
    return send().catch((error: unknown) => {
      if (error instanceof GitHubError && error.outcomeUnknown) lost.push(error);
      throw error;
    });
  };
  return retry(() => attempt(write, lost.length > 0), {
    waitAfter: (_error, failures) => (lost.length === failures ? SETTLE_MS * failures : undefined),
  });
}

/** After a write with an unknown outcome, `lookUp` says whether it was applied. Only if not is it sent again. */
export function writeOnce<T>(send: () => Promise<T>, lookUp: () => Promise<T | undefined>): Promise<T> {
  return untilSettled(async (write, isRepeat) => (isRepeat ? await lookUp() : undefined) ?? write(send));
}
