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

/** A setting's value as it was written, and where. */
export interface Written {
  source: 'flag' | 'config' | 'env' | 'default';
  /** The flag, key or variable. */
  name: string;
  texts: string[];
}

export class SettingError extends UserError {
  constructor(
    /** The message without the value. */
    readonly rule: string,
    value: string,
  ) {
    super(`${rule}, not "${value}".`);
  }
}

const COMMAND_SECTION = /^(review|audit|propose)\./;

export function resolveFlags<F extends Flags>(flags: F, sources: Sources): Values<F> {
  return Object.fromEntries(
    Object.entries(flags).map(([name, setting]) => [name, resolve(setting, sources)]),
  ) as Values<F>;
}

export function resolve<T>(setting: Setting<T>, sources: Sources): T {
  const written = winning(setting, sources);
  return written ? parse(setting, written.texts, written.name, written.source === 'flag') : setting.kind.unset;
}

export function configKey({ config }: Setting<unknown>, command: string): string | undefined {
  return config?.find((name) => name.startsWith(`${command}.`) || !COMMAND_SECTION.test(name));
}

/** Undefined when nothing sets it and it has no default. */
export function winning(
  setting: Setting<unknown>,
  { command, commandLine, config, env }: Sources,
): Written | undefined {
  const given = commandLine.get(longName(setting));
  // Scripts pass an empty string for "not set": --wiki-ref "$REF".
  if (given?.some((value) => value !== ''))
    return { source: 'flag', name: longName(setting), texts: split(setting, given) };

  const key = configKey(setting, command);
  const configured = key === undefined ? undefined : config.get(key);
  const exported = setting.env && env[setting.env];
  const limitOf = (texts: string[]): number => Number(setting.kind.parse(texts, false)) || Infinity;
  const loosens = setting.limit && configured && exported && limitOf(configured) >= limitOf([exported]);
  if (key && configured && !loosens && !(given && setting.kind.list))
    return { source: 'config', name: key, texts: configured };

  // A switch's variable with any other value counts as unset, as it does in the Go tool.
  if (setting.env && exported && (setting.kind !== boolean || boolean.parse([exported], false) !== undefined)) {
    return { source: 'env', name: setting.env, texts: split(setting, [exported]) };
  }
  return setting.default === undefined
    ? undefined
    : { source: 'default', name: 'the default', texts: [setting.default] };
}

/** A list takes every use of its flag, each split at commas; anything else takes the last. */
function split(setting: Setting<unknown>, texts: string[]): string[] {
  return setting.kind.list ? texts.flatMap((value) => value.split(',')) : texts.slice(-1);
}

export function parse<T>({ kind }: Setting<T>, texts: string[], origin: string, fromCommandLine: boolean): T {
  const value = kind.parse(texts, fromCommandLine);
  if (value === undefined) throw new SettingError(`${origin} must be ${kind.expected}`, texts.join(','));
  return value;
}
