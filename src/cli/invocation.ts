import type { CommandSpec } from '../settings/command.ts';
import type { Streams } from '../terminal/streams.ts';
/** What the process gives the command line. */
export interface Process {
  version: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  streams: Streams;
  signal: AbortSignal;
  /** Stops all work that is still under way after a failure. Resolves to whether a signal caused it. */
  abandon(): Promise<boolean>;
}

export interface Invocation {
  spec: CommandSpec;
  /** The top-level command's name. */
  command: string;
  /** Such as `brain search`. */
  path: string;
  args: string[];
  commandLine: Map<string, string[]>;
  /** Another command line. */
  read(words: string[]): Invocation | undefined;
}
