import { setTimeout as sleep } from 'node:timers/promises';
import { GitHubError } from './errors.ts';

const MAX_ATTEMPTS = 3;
const SETTLE_MS = 250;

/** After a write with an unknown outcome, `lookUp` says whether it was applied. Only if not is it sent again. */
export async function writeOnce<T>(write: () => Promise<T>, lookUp: () => Promise<T | undefined>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await write();
    } catch (error) {
      if (!(error instanceof GitHubError && error.outcomeUnknown)) throw error;
      await sleep(SETTLE_MS * attempt);
      const applied = await lookUp();
      if (applied !== undefined) return applied;
      if (attempt === MAX_ATTEMPTS) throw error;
    }
  }
}
