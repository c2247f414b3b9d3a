import { Command, CommanderError, Option } from 'commander';
import { defuseCommands } from '../core/text.ts';
import { type CommandSpec, nameOf, settingsOf } from '../settings/command.ts';
import { GLOBAL_FLAGS } from '../settings/flag-groups.ts';
import { boolean, longName, type Setting } from '../settings/setting.ts';
import { COMMAND_GROUPS, COMMANDS } from './commands.ts';
import type { Invocation, Process } from './invocation.ts';

const DEFAULT_COMMAND = 'review';
const HELP_END = `
Start with:
  planwerk-agent review --base main        review the work in this checkout
  planwerk-agent --wiki owner/repo#123     with no command, it reviews
  planwerk-agent <command> --help          a command's flags, with examples
  planwerk-agent --version`;

export async function runCli(argv: string[], process: Process): Promise<number> {
  let invocation: Invocation | undefined;
  try {
    invocation = parseCommandLine(argv, process);
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode;
    throw error;
  }
  return invocation ? (await import('./invoke.ts')).invoke(invocation, process) : 0;
}

/** Throws a CommanderError after printing help, the version or a usage error. */
export function parseCommandLine(
  argv: string[],
  { version, streams }: Pick<Process, 'version' | 'streams'>,
): Invocation | undefined {
  const commandLine = new Map<string, string[]>();
  const usages = new Map<Command, string>();
  let invocation: Invocation | undefined;
  let untrusted = false;
  const program: Command = new Command('planwerk-agent')
    .usage('<command> [options]')
    .description('Reviews and changes code with Claude, using what your team has written down.')
    .addHelpText('after', HELP_END)
    .helpCommand(true)
    .version(`planwerk-agent ${version}`, '--version', 'print the version')
    .exitOverride()
    .configureHelp({
      subcommandTerm: (command) => (command.parent === program ? undefined : usages.get(command)) ?? command.name(),
      visibleCommands: (command) => command.commands.filter((each) => usages.has(each)),
      visibleOptions: (command) => (command === program ? [] : [...command.options]),
    })
    .configureOutput({
      writeOut: (text) => streams.stdout.write(text),
      writeErr: (text) => streams.stderr.write(text),
      outputError: (text, write) => write(untrusted ? withoutEcho(text) : defuseCommands(text)),
    });
  addFlags(program, Object.values(GLOBAL_FLAGS), commandLine);

  const read: Invocation['read'] = (words) => parseCommandLine(words, { version, streams });
  const add = (parent: Command, spec: CommandSpec, above: string[]): void => {
    const names = [...above, nameOf(spec)];
    const path = names.join(' ');
    const isDefault = path === DEFAULT_COMMAND;
    const command = parent.command(spec.usage, { hidden: spec.hidden, isDefault }).description(spec.summary);
    if (!spec.hidden) usages.set(command, spec.usage);
    // Start-up pays only for the flags of commands that this line could mean.
    if (!isDefault && !argv.includes(nameOf(spec))) return;
    if (spec.examples) command.addHelpText('after', `\nExamples:\n${spec.examples.replace(/^/gm, '  ')}`);
    if (spec.run) addFlags(command, settingsOf(spec), commandLine);
    for (const subcommand of spec.subcommands ?? []) add(command, subcommand, names);
    if (!spec.run) return;
    const named = argv.find((word) => parent.commands.some((each) => each.name() === word));
    untrusted ||= spec.untrustedArguments === true && named === nameOf(spec);
    // The default command says better than commander what is wrong with a mistyped command name.
    command.allowExcessArguments(isDefault).action(() => {
      invocation = { spec, command: names[0] ?? '', path, args: command.args, commandLine, read };
    });
  };
  for (const [group, specs] of Object.entries(COMMAND_GROUPS)) {
    program.commandsGroup(`${group}:`);
    for (const spec of specs) add(program, spec, []);
  }

  if (argv.length === 0) program.help({ error: true });
  const { plain, switchValues } = separateSwitchValues(argv);
  program.parse(plain, { from: 'user' });
  const misplaced = invocation && misplacedCommand(invocation, argv);
  if (misplaced) return parseCommandLine(misplaced, { version, streams });
  for (const [name, value] of switchValues) if (commandLine.has(name)) commandLine.set(name, [value]);
  return invocation;
}

/** Of commander's errors for a command with any number of arguments, only this one quotes what was typed. */
function withoutEcho(error: string): string {
  return error.startsWith('error: unknown option')
    ? 'error: unknown option. --help lists them; write -- before a query that starts with a dash.\n'
    : error;
}

/** In `--wiki review o/r#1` the default command got the name as an argument. Gives the line with the name first. */
function misplacedCommand({ command, args: [first = ''] }: Invocation, argv: string[]): string[] | undefined {
  const isName = (word: string | undefined): boolean => COMMANDS.some((spec) => nameOf(spec) === word);
  if (command !== DEFAULT_COMMAND || !isName(first) || isName(argv[0])) return undefined;
  return [first, ...argv.toSpliced(argv.indexOf(first), 1)];
}

/** Commander has no `--wiki=false`, so it is given `--wiki` and the value is put back afterwards. */
function separateSwitchValues(argv: string[]): { plain: string[]; switchValues: Map<string, string> } {
  const flagsOf = (spec: CommandSpec): CommandSpec['flags'][] => [
    spec.flags,
    ...(spec.subcommands ?? []).flatMap(flagsOf),
  ];
  const settings = [GLOBAL_FLAGS, ...COMMANDS.flatMap(flagsOf)].flatMap((flags) => Object.values(flags ?? {}));
  const switches = new Set(settings.filter(({ kind }) => kind === boolean).map(longName));
  const end = argv.includes('--') ? argv.indexOf('--') : argv.length;
  const switchValues = new Map<string, string>();
  const plain = argv.map((argument, index) => {
    const [name = '', value = 'true'] = argument.split(/=(.*)/s);
    if (index > end || !switches.has(name)) return argument;
    switchValues.set(name, value);
    return name;
  });
  return { plain, switchValues };
}

/** Declares flags to commander, and records each use of one as text. Their meaning is resolve.ts's business. */
function addFlags(command: Command, settings: Setting<unknown>[], commandLine: Map<string, string[]>): void {
  for (const setting of settings.toSorted((a, b) => Number(Boolean(a.group)) - Number(Boolean(b.group)))) {
    const notes = [setting.default && `default: ${setting.default}`, setting.env].filter(Boolean).join('; ');
    const option = new Option(setting.flag, notes ? `${setting.help} (${notes})` : setting.help);
    // `--no-wiki` is a flag of its own here, since it beats `--wiki` in any order.
    option.negate = false;
    command.addOption(setting.group ? option.helpGroup(`${setting.group}:`) : option);
    const name = longName(setting);
    command.on(`option:${option.name()}`, (value: string | undefined) => {
      commandLine.set(name, [...(commandLine.get(name) ?? []), value ?? 'true']);
    });
  }
}
