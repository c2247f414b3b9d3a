import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import lockfile from 'proper-lockfile';
import { hasCode } from '../core/errors.ts';
import { isRunning } from '../system/process-id.ts';

const POLL_MS = 100;
/** For a holder on another machine, whose process we cannot look at. */
const STALE_MS = 30_000;

/** A holder names itself a moment after it has the lock, unless it is killed in between. */
const NAMELESS_POLLS = 20;

export interface LockOptions {
  signal: AbortSignal;
  /** Called once if another process holds the lock. */
  onWait?: () => void;
}

/** Waits for the lock named by `path` and returns its release. A killed holder's lock is taken over at once. */
export async function acquireLock(path: string, { signal, onWait }: LockOptions): Promise<() => Promise<void>> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const ownerFile = `${path}.owner`;
  for (let waiting = false, nameless = 0; ; ) {
    const release = await lockfile
      .lock(path, { realpath: false, stale: STALE_MS, onCompromised: () => {} })
      .catch((error: unknown) => {
        if (!hasCode(error, 'ELOCKED')) throw error;
      });
    if (release) {
      await writeFile(ownerFile, `${process.pid} ${hostname()}`);
      return async () => {
        await rm(ownerFile, { force: true });
        await release().catch(() => {});
      };
    }
    const owner = await readFile(ownerFile, 'utf8').catch(() => '');
    if (await tookFromDeadOwner(path, ownerFile, owner)) continue;
    nameless = owner ? 0 : nameless + 1;
    if (nameless > NAMELESS_POLLS) await rm(`${path}.lock`, { recursive: true, force: true });
    if (owner && !waiting) onWait?.();
    waiting ||= owner !== '';
    await sleep(POLL_MS, undefined, { signal });
  }
}

async function tookFromDeadOwner(path: string, ownerFile: string, owner: string): Promise<boolean> {
  const [pid, host] = owner.split(' ');
  if (host !== hostname() || isRunning(Number(pid))) return false;
  // Of several waiters, only the one that removes the owner's file clears the lock.
  return rm(ownerFile).then(
    () => rm(`${path}.lock`, { recursive: true, force: true }).then(() => true),
    () => false,
  );
}
