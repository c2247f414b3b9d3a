export interface Log {
  /** Shown only with --verbose. */
  debug(message: string): void;
  info(message: string): void;
  warn(message: string): void;
  error(message: string): void;
}

/** What a run is doing now. A terminal shows it live; a CI log gets stages and a heartbeat. */
export interface Progress {
  stage(name: string): void;
  /** How far the stage has come. With a total, a terminal shows a bar. */
  advance(done: number, total?: number): void;
  sessionStarted(session: string): void;
  /** `summary` is short, such as `read src/db.ts`. */
  toolCalled(session: string, summary: string): void;
  sessionEnded(session: string): void;
  /** The run's total so far; null when a model has no known price. */
  spent(usd: number | null): void;
  /** Clears the live display. Call before writing to stdout or asking a question; a later stage brings it back. */
  stop(): void;
}
