import { UserError } from '../core/errors.ts';
import { boolean, type Flags, longName, type Setting, type Values } from './setting.ts';

export interface Sources {
  /** The top-level command, which selects its section of the config file. */
  command: string;
  /** By long flag name. */
  commandLine: ReadonlyMap<string, string[]>;
  /** By dotted key; already checked. */
  config: ReadonlyMap<string, string[]>;
  env: NodeJS.ProcessEnv;
}

const COMMAND_SECTION = /^(review|audit|propose)\./;

export function resolveFlags<F extends Flags>(flags: F, sources: Sources): Values<F> {
  return Object.fromEntries(
    Object.entries(flags).map(([name, setting]) => [name, resolve(setting, sources)]),
  ) as Values<F>;
}

function resolve<T>(setting: Setting<T>, { command, commandLine, config, env }: Sources): T {
  const given = commandLine.get(longName(setting));
  // Scripts pass an empty string for "not set": --wiki-ref "$REF".
  if (given?.some((value) => value !== '')) return parse(setting, split(setting, given), longName(setting), true);

  const key = setting.config?.find((name) => name.startsWith(`${command}.`) || !COMMAND_SECTION.test(name));
  const configured = key === undefined ? undefined : config.get(key);
  if (key && configured && !(given && setting.kind.list)) return parse(setting, configured, key, false);

  const exported = setting.env && env[setting.env];
  // A switch's variable with any other value counts as unset, as it does in the Go tool.
  if (setting.env && exported && (setting.kind !== boolean || boolean.parse([exported], false) !== undefined)) {
    return parse(setting, split(setting, [exported]), setting.env, false);
  }
  return setting.default === undefined ? setting.kind.unset : parse(setting, [setting.default], 'the default', false);
}

/** A list takes every use of its flag, each split at commas; anything else takes the last. */
function split(setting: Setting<unknown>, texts: string[]): string[] {
  return setting.kind.list ? texts.flatMap((value) => value.split(',')) : texts.slice(-1);
}

export function parse<T>({ kind }: Setting<T>, texts: string[], origin: string, fromCommandLine: boolean): T {
  const value = kind.parse(texts, fromCommandLine);
  if (value === undefined) throw new UserError(`${origin} must be ${kind.expected}, not "${texts.join(',')}".`);
  return value;
}
