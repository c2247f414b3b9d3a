import { Command, CommanderError } from 'commander';
import { defuseCommands } from '../core/text.ts';
import type { Streams } from '../terminal/streams.ts';
import { addFlags, type CommandSpec, nameOf } from './command.ts';
import { COMMANDS } from './commands.ts';
import { GLOBAL_FLAGS } from './flag-groups.ts';
import { boolean, longName } from './setting.ts';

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
}

const DEFAULT_COMMAND = 'review';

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
  const program = new Command('planwerk-agent')
    .description(
      'Reviews code with Claude, using what your team has written down in its GitHub Wiki.\nWith no command, it reviews: planwerk-agent --wiki owner/repo#123',
    )
    .version(`planwerk-agent ${version}`, '--version', 'print the version')
    .exitOverride()
    .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => usages.get(command) ?? 'help [command]' })
    .configureOutput({
      writeOut: (text) => streams.stdout.write(text),
      writeErr: (text) => streams.stderr.write(text),
      outputError: (text, write) => write(untrusted ? withoutEcho(text) : defuseCommands(text)),
    });
  addFlags(program, GLOBAL_FLAGS, commandLine);

  const add = (parent: Command, spec: CommandSpec, above: string[] = []): void => {
    const names = [...above, nameOf(spec)];
    const path = names.join(' ');
    const isDefault = path === DEFAULT_COMMAND;
    const command = parent.command(spec.usage, { hidden: spec.hidden, isDefault }).description(spec.summary);
    usages.set(command, spec.usage);
    // Start-up pays only for the flags of commands that this line could mean.
    if (!isDefault && !argv.includes(nameOf(spec))) return;
    if (spec.examples) command.addHelpText('after', `\nExamples:\n${spec.examples.replace(/^/gm, '  ')}`);
    addFlags(command, spec.flags ?? {}, commandLine);
    for (const subcommand of spec.subcommands ?? []) add(command, subcommand, names);
    if (!spec.run) return;
    untrusted ||= spec.untrustedArguments === true;
    if (spec.anyFlags) command.allowUnknownOption();
    // The default command says better than commander what is wrong with a mistyped command name.
    command.allowExcessArguments(isDefault).action(() => {
      invocation = { spec, command: names[0] ?? '', path, args: command.args, commandLine };
    });
  };
  for (const spec of COMMANDS) add(program, spec);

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
