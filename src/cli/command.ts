import { type Command, Option } from 'commander';
import type { Prices } from '../claude/prices.ts';
import type { Services } from '../pipeline/services.ts';
import type { Workspace } from '../pipeline/workspace.ts';
import type { GLOBAL_FLAGS } from './flag-groups.ts';
import { type Flags, longName, type Setting, type Values } from './setting.ts';

export type Options<F extends Flags> = Values<F & typeof GLOBAL_FLAGS>;

/** One use of a command. */
export interface Call<F extends Flags> {
  args: string[];
  services: Services;
  /** Each flag as it was typed, by its long name. */
  commandLine: ReadonlyMap<string, string[]>;
  /** From the command line and the environment alone: for what must be known before the config file is. */
  flags: Options<F>;
  /** Whether the flag is on the command line. */
  given(name: keyof F): boolean;
  /** With the config file, which is read through `workspace`: by default the working directory as it is. */
  options(workspace?: Workspace): Promise<Options<F> & { prices: Prices }>;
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
  /** Takes unknown flags as arguments. */
  anyFlags?: boolean;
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

/** Declares flags to commander, and records each use of one as text. Their meaning is resolve.ts's business. */
export function addFlags(command: Command, flags: Flags, commandLine: Map<string, string[]>): void {
  for (const setting of Object.values(flags)) {
    const option = new Option(setting.flag, helpOf(setting)).hideHelp(setting.hidden === true);
    // `--no-wiki` is a flag of its own here, since it beats `--wiki` in any order.
    option.negate = false;
    command.addOption(option);
    const name = longName(setting);
    command.on(`option:${option.name()}`, (value: string | undefined) => {
      commandLine.set(name, [...(commandLine.get(name) ?? []), value ?? 'true']);
    });
  }
}

function helpOf({ help, default: fallback, env }: Setting<unknown>): string {
  const notes = [fallback && `default: ${fallback}`, env].filter(Boolean);
  return notes.length > 0 ? `${help} (${notes.join('; ')})` : help;
}
