import type { Progress } from '../core/log.ts';
import { formatDuration, formatUsd, plural } from '../core/text.ts';

/** What the run is doing, in text that is safe to print. */
export interface Activity {
  startedAt: number;
  stage: string;
  /** How far the stage has come, if it says. */
  steps?: { done: number; total: number | undefined };
  toolCalls: number;
  /** Absent until a model has answered. */
  usd?: number | null;
  sessions: Map<string, { name: string; toolCalls: number; latest: string }>;
}

/** A way to show the activity while it lasts. */
export interface Display {
  /** Does nothing if it is already running. */
  start(): void;
  stop(): void;
}

export interface ProgressOptions {
  activity: Activity;
  display?: Display;
  /** Makes untrusted text into one printable line. */
  clean(text: string): string;
  onStage(line: string): void;
  onToolCall(line: string): void;
}

export function createActivity(): Activity {
  return { startedAt: Date.now(), stage: '', toolCalls: 0, sessions: new Map() };
}

export function trackProgress({ activity, display, clean, onStage, onToolCall }: ProgressOptions): Progress {
  return {
    stage(name: string): void {
      const stage = clean(name);
      if (stage !== activity.stage) onStage(stage);
      activity.stage = stage;
      activity.steps = undefined;
      display?.start();
    },
    advance(done: number, total?: number): void {
      activity.steps = { done, total };
    },
    sessionStarted(session: string): void {
      activity.sessions.set(session, { name: clean(session), toolCalls: 0, latest: '' });
    },
    toolCalled(session: string, summary: string): void {
      activity.toolCalls++;
      const running = activity.sessions.get(session);
      if (running) {
        running.toolCalls++;
        running.latest = clean(summary);
      }
      onToolCall(clean(`${session}: ${summary}`));
    },
    sessionEnded(session: string): void {
      activity.sessions.delete(session);
    },
    spent(usd: number | null): void {
      activity.usd = usd;
    },
    stop(): void {
      display?.stop();
    },
  };
}

/** The stage's steps if it counts them, elapsed time, then tool calls and cost once there are any. */
export function totalsOf({ startedAt, steps, toolCalls, usd }: Activity): string[] {
  const elapsed = Date.now() - startedAt;
  return [
    ...(steps ? [steps.total === undefined ? `${steps.done}` : `${steps.done}/${steps.total}`] : []),
    elapsed < 1000 ? '0s' : formatDuration(elapsed),
    ...(toolCalls > 0 ? [plural(toolCalls, 'tool call')] : []),
    ...(usd === undefined ? [] : [usd === null ? 'cost unknown' : formatUsd(usd)]),
  ];
}
