import { type Activity, type Display, totalsOf } from './activity.ts';

const INTERVAL_MS = 30_000;

/** Shows a CI log that a long stage is still alive. */
export function createHeartbeat(activity: Activity, say: (line: string) => void): Display {
  let timer: NodeJS.Timeout | undefined;
  const beat = (): void => say(`still running: ${activity.stage} (${totalsOf(activity).join(', ')})`);
  return {
    start(): void {
      timer ??= setInterval(beat, INTERVAL_MS).unref();
    },
    stop(): void {
      clearInterval(timer);
      timer = undefined;
    },
  };
}
