import type { Log, Progress } from '../core/log.ts';
import { oneLine, stripControl } from '../core/text.ts';
import { type Activity, createActivity, type Display, totalsOf, trackProgress } from './activity.ts';
import { createLiveDisplay } from './live.ts';
import { createLog } from './log.ts';
import { type Streams, styleFor } from './streams.ts';

export interface ConsoleOptions {
  streams: Streams;
  env: NodeJS.ProcessEnv;
  verbose: boolean;
  logFormat: 'text' | 'json';
  redact: (text: string) => string;
  logsStages?: boolean;
}

/** The log and the progress display, which share stderr. */
export async function createConsole(options: ConsoleOptions): Promise<{ log: Log; progress: Progress }> {
  const { streams, env, verbose, logFormat, redact } = options;
  const { stderr } = streams;
  const inCi = !/^(|0|false|no|off)$/i.test(env.CI ?? '');
  const canRedraw = stderr.isTTY && env.TERM !== 'dumb' && logFormat === 'text' && !inCi;
  const activity = createActivity();
  const live = canRedraw ? createLiveDisplay(activity, stderr, styleFor(stderr, env).color) : undefined;
  const log = createLog({ write: live?.print ?? stderr.write.bind(stderr), verbose, format: logFormat, redact });
  const progress = trackProgress({
    activity,
    display: inCi ? createHeartbeat(activity, log.info) : live,
    clean: (text: string): string => oneLine(redact(stripControl(text))),
    onStage: inCi || (options.logsStages && !live) ? log.info : log.debug,
    onToolCall: log.debug,
  });
  return { log, progress };
}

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
