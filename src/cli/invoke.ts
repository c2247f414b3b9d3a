import { notBelowList } from '../claude/prices.ts';
import { messageOf, UserError } from '../core/errors.ts';
import { Secrets } from '../core/secrets.ts';
import { defuseCommands } from '../core/text.ts';
import { createServices, type Runtime, type Services } from '../pipeline/services.ts';
import { Workspace } from '../pipeline/workspace.ts';
import { type Call, listedCommands } from '../settings/command.ts';
import { loadConfig, NO_CONFIG } from '../settings/config.ts';
import type { Config } from '../settings/config-parse.ts';
import { GLOBAL_FLAGS } from '../settings/flag-groups.ts';
import { resolveFlags, SettingError } from '../settings/resolve.ts';
import { boolean, type Flags, longName } from '../settings/setting.ts';
import { userDirectories } from '../system/paths.ts';
import { Scratch } from '../system/scratch.ts';
import { createConsole } from '../terminal/console.ts';
import { COMMANDS } from './commands.ts';
import { idleFlagWarnings, idleVariableWarnings, idleWikiWarnings } from './idle-flags.ts';
import type { Invocation, Process } from './invocation.ts';

const SECRET_VARIABLES = [
  'GH_TOKEN',
  'GITHUB_TOKEN',
  'GH_ENTERPRISE_TOKEN',
  'GITHUB_ENTERPRISE_TOKEN',
  'PLANWERK_APP_PRIVATE_KEY',
  'ANTHROPIC_API_KEY',
  'ANTHROPIC_AUTH_TOKEN',
  'CLAUDE_CODE_OAUTH_TOKEN',
  'GITHUB_WEBHOOK_SECRET',
  'CODEBASE_WIKI_TOKEN',
];

/** Runs a parsed command, turns its failure into one message, and cleans up. Resolves to the exit code. */
export async function invoke(invocation: Invocation, process: Process): Promise<number> {
  const deferred: Parameters<Runtime['defer']>[0][] = [];
  const runtime = await createRuntime(invocation, process, (action) => deferred.push(action));
  const { log, progress, scratch } = runtime;
  let failure: { error: unknown } | undefined;
  let code = 1;
  try {
    code = (await invocation.spec.run?.(callOf(invocation, createServices(runtime)))) ?? 0;
  } catch (error) {
    const interrupted = await process.abandon();
    if (!interrupted) failure = { error };
  }
  progress.stop();
  for (const action of deferred.reverse()) await action();
  scratch.remove();
  if (failure) {
    const { error } = failure;
    if (error instanceof SettingError && invocation.spec.untrustedArguments) {
      log.error(`${error.rule}.`);
      return code;
    }
    log.error(error instanceof UserError ? error.message : `${messageOf(error)} (--verbose shows where this happened)`);
    if (error instanceof Error && error.stack) log.debug(error.stack);
  }
  return code;
}

async function createRuntime(
  { commandLine, spec }: Invocation,
  process: Process,
  defer: Runtime['defer'],
): Promise<Runtime> {
  const { version, cwd, env, streams, signal } = process;
  const secrets = new Secrets(SECRET_VARIABLES.map((name) => env[name]));
  // Read leniently: an invalid value is reported with the other flags', once there is a log to report it in.
  const verbose = boolean.parse(commandLine.get('--verbose')?.slice(-1) ?? [], true) ?? false;
  const logFormat = commandLine.get('--log-format')?.at(-1)?.toLowerCase() === 'json' ? 'json' : 'text';
  const { log, progress } = await createConsole({
    streams,
    env,
    verbose,
    logFormat,
    redact: secrets.redact,
    logsStages: spec.logsStages,
  });
  const print = (text: string): void => {
    progress.stop();
    streams.stdout.write(defuseCommands(secrets.redact(text)));
  };
  const directories = userDirectories(env);
  return {
    version,
    cwd,
    env,
    streams,
    signal,
    log,
    progress,
    secrets,
    directories,
    scratch: new Scratch(),
    print,
    defer,
  };
}

/** `inherited` are the flags of a command that runs this one. */
function callOf(
  invocation: Invocation,
  services: Services,
  inherited: Invocation['commandLine'] = new Map(),
): Call<Flags> {
  const { spec, command, args } = invocation;
  const commandLine = new Map([...inherited, ...invocation.commandLine]);
  const flags = { ...spec.flags, ...GLOBAL_FLAGS };
  const resolve = (config: Config, env = services.env): Call<Flags>['flags'] =>
    resolveFlags(flags, { command: spec.configSection ?? command, commandLine, config: config.values, env });
  const warned = new Set<string>();
  const warnOnce = (warnings: string[]): void => {
    for (const warning of warnings) if (!warned.has(warning)) services.log.warn(warning);
    for (const warning of warnings) warned.add(warning);
  };
  const early = resolve(NO_CONFIG, spec.diagnostic ? {} : services.env);
  warnOnce([...idleFlagWarnings(invocation), ...idleVariableWarnings(invocation, services.env)]);
  return {
    args,
    services,
    commandLine,
    commands: listedCommands(COMMANDS),
    parse: (words) => invocation.read(words)?.commandLine,
    async delegate(words, own): Promise<number> {
      const other = invocation.read(words);
      if (!other) throw new Error(`${words[0]} runs nothing`);
      return (await other.spec.run?.(callOf(other, own, commandLine))) ?? 0;
    },
    flags: early,
    given: (name) => spec.flags?.[name] !== undefined && commandLine.has(longName(spec.flags[name])),
    options: async (workspace = new Workspace(services.cwd)) => {
      const config = await loadConfig(workspace);
      const values = resolve(config);
      warnOnce(idleWikiWarnings(invocation, values));
      return {
        ...values,
        project: config.project,
        prices: early.maxCost > 0 ? notBelowList(config.prices) : config.prices,
      };
    },
  };
}
