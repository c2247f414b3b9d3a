import type { ZodType } from 'zod';
import type { Prices } from '../claude/prices.ts';
import type { Project } from '../core/project.ts';
import type { Services } from '../pipeline/services.ts';
import type { Workspace } from '../pipeline/workspace.ts';
import { type GLOBAL_FLAGS, LOG_FLAGS } from './flag-groups.ts';
import type { Flags, Setting, Values } from './setting.ts';

export type Options<F extends Flags> = Values<F & typeof GLOBAL_FLAGS>;

/** One use of a command. */
export interface Call<F extends Flags> {
  args: string[];
  services: Services;
  /** Each flag as it was typed, by its long name. */
  commandLine: ReadonlyMap<string, string[]>;
  /** From the command line and the environment alone: for what must be known before the config file is. */
  flags: Options<F>;
  /** Every command, for those that are about the others. */
  commands: ListedCommand[];
  /** The flags in these words, as `commandLine` would have them. It throws if the command does not take them. */
  parse(words: string[]): ReadonlyMap<string, string[]> | undefined;
  /** Runs another command in this process, with these words and those of this one's flags that it takes. */
  delegate(words: string[], services: Services): Promise<number>;
  /** Whether the flag is on the command line. */
  given(name: keyof F): boolean;
  /** With the config file, which is read through `workspace`: by default the working directory as it is. */
  options(workspace?: Workspace): Promise<Options<F> & { prices: Prices; project: Project }>;
}

export interface CommandSpec<F extends Flags = Flags> {
  /** Such as `review [pr]`. */
  usage: string;
  summary: string;
  /** Shown at the end of its help. */
  examples?: string;
  flags?: F;
  /** What the shell offers for its first argument. */
  choices?: readonly string[];
  hidden?: boolean;
  /** It can take hours, so a log that cannot be redrawn gets a line for each stage. */
  logsStages?: boolean;
  /** The section of the config file that it reads, if not its own. */
  configSection?: string;
  /** For `schema <name>`. */
  schemas?: Record<string, () => Promise<ZodType>>;
  /** Reports on bad environment variables, so they must not stop it: its `flags` come from the command line alone. */
  diagnostic?: boolean;
  /** Its arguments may come from a model that read untrusted text, which an error must not hand back as ours. */
  untrustedArguments?: boolean;
  subcommands?: CommandSpec[];
  /** Imports its implementation when called, so that start-up loads no command. Resolves to the exit code, if not 0. */
  run?(call: Call<F>): Promise<number> | Promise<void>;
}

export function defineCommand<F extends Flags>(spec: CommandSpec<F>): CommandSpec {
  return spec as unknown as CommandSpec;
}

export function nameOf({ usage }: CommandSpec): string {
  return usage.split(' ')[0] ?? '';
}

export interface ListedCommand {
  /** Such as `brain search`. */
  path: string;
  spec: CommandSpec;
}

/** Every command that `--help` shows, each before its subcommands. */
export function listedCommands(specs: CommandSpec[], above = ''): ListedCommand[] {
  return specs
    .filter((spec) => !spec.hidden)
    .flatMap((spec) => {
      const path = above + nameOf(spec);
      return [{ path, spec }, ...listedCommands(spec.subcommands ?? [], `${path} `)];
    });
}

/** The flags that can affect it. */
export function settingsOf({ flags = {} }: Pick<CommandSpec, 'flags'>): Setting<unknown>[] {
  return Object.values<Setting<unknown>>({ ...flags, ...LOG_FLAGS });
}

/** Returned by a command that runs until it is told to stop, so that the signal that stopped it exits 0. */
export const STOPPED_CLEANLY = -1;
