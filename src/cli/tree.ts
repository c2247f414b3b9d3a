import { type CommandSpec, nameOf } from './command.ts';
import { COMMANDS } from './commands.ts';
import { GLOBAL_FLAGS } from './flag-groups.ts';
import { longName, type Setting } from './setting.ts';

export interface ListedCommand {
  /** Such as `brain search`. */
  path: string;
  spec: CommandSpec;
}

/** Every command that `--help` shows, each before its subcommands. */
export function listedCommands(specs: CommandSpec[] = COMMANDS, above = ''): ListedCommand[] {
  return specs
    .filter((spec) => !spec.hidden)
    .flatMap((spec) => {
      const path = above + nameOf(spec);
      return [{ path, spec }, ...listedCommands(spec.subcommands ?? [], `${path} `)];
    });
}

/** Its own flags and the global ones, without the hidden. Where it declares a global flag again, its own counts. */
export function settingsOf({ flags = {} }: Pick<CommandSpec, 'flags'>): Setting<unknown>[] {
  const all = [...Object.values<Setting<unknown>>(GLOBAL_FLAGS), ...Object.values(flags)];
  return [...new Map(all.map((setting) => [longName(setting), setting])).values()].filter(({ hidden }) => !hidden);
}
