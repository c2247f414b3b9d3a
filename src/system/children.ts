import pidtree from 'pidtree';

/** Every process below ours. Stopping `git` alone would leave its transport helper on a hung connection. */
export function descendants(): Promise<number[]> {
  return pidtree(process.pid).catch(() => []);
}

export function terminate(pids: number[]): void {
  for (const pid of pids) {
    try {
      process.kill(pid, 'SIGTERM');
    } catch {
      // It has already ended.
    }
  }
}
