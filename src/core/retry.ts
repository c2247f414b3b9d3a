import { setTimeout as sleep } from 'node:timers/promises';

export interface RetryPolicy {
  signal?: AbortSignal;
  /** The milliseconds to wait after this failure, counted from 1. Undefined gives up, and so does a throw. */
  waitAfter(error: unknown, failures: number): number | undefined;
}

export async function retry<T>(attempt: () => Promise<T>, { signal, waitAfter }: RetryPolicy): Promise<T> {
  for (let failures = 1; ; failures++) {
    try {
      return await attempt();
    } catch (error) {
      signal?.throwIfAborted();
      const wait = waitAfter(error, failures);
      if (wait === undefined) throw error;
      await sleep(wait, undefined, { signal });
    }
  }
}

/** Doubles with each failure, and varies by a quarter so that runs which failed together do not return together. */
export function backOff(failures: number, firstMs: number, longestMs = Infinity): number {
  return Math.round(Math.min(firstMs * 2 ** (failures - 1), longestMs) * (1 - Math.random() / 4));
}
