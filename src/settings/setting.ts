import { parseDuration } from '../core/text.ts';

/** One thing a user can set, and every way to set it. */
export interface Setting<T> {
  /** Such as `--wiki` for a switch, or `--wiki-ref <ref>`. */
  flag: string;
  help: string;
  env?: string;
  /** Dotted keys. One under a command's name, such as `audit.format`, applies to that command alone. */
  config?: string[];
  /** Its heading in the help. A command's own flags have none, and come first. */
  group?: string;
  /** Whether this value is a relative path, which a config file means from the folder that holds `.planwerk`. */
  isPath?(text: string): boolean;
  /** A limit, where 0 is none. The config file may tighten the environment's, and never loosen it. */
  limit?: boolean;
  kind: Kind<T>;
  /** Written as a user would write it. Without one, the kind's `unset` applies. */
  default?: string;
}

export interface Kind<T> {
  /** Completes "must be …". */
  expected: string;
  list?: boolean;
  /** In lower case. */
  choices?: string[];
  unset: T;
  /** One text, or a list's items. Undefined when they are not valid. */
  parse(texts: string[], fromCommandLine: boolean): T | undefined;
}

export type Flags = Record<string, Setting<unknown>>;
export type Values<F extends Flags> = { [Name in keyof F]: F[Name]['kind']['unset'] };

function single<T>(expected: string, unset: T, parse: (text: string) => T | undefined): Kind<T> {
  return { expected, unset, parse: ([text = '']) => parse(text.trim()) };
}

export const boolean = single<boolean>('true or false', false, (text) => {
  if (/^(1|t|true|yes|on)$/i.test(text)) return true;
  return /^(0|f|false|no|off)$/i.test(text) ? false : undefined;
});

export const text = single<string>('some text', '', (value) => value || undefined);

export const count = single<number>('a whole number, 0 or more', 0, (value) =>
  /^\d{1,9}$/.test(value) ? Number(value) : undefined,
);

export const dollars = single<number>('an amount in US dollars, such as 2.50', 0, (value) =>
  /^\$?(\d+\.?\d*|\.\d+)$/.test(value) ? Number(value.replace('$', '')) : undefined,
);

/** In milliseconds. */
export const duration = single<number>(
  'a duration such as 90s, 1h30m or 720h (there is no unit for days)',
  0,
  parseDuration,
);

export const positiveDuration = single<number>('a duration above zero, such as 90s or 1h30m', 0, (value) => {
  const milliseconds = parseDuration(value) ?? 0;
  return milliseconds > 0 ? milliseconds : undefined;
});

/** Any case is accepted. */
export function oneOf<const T extends string>(choices: readonly [T, ...T[]]): Kind<T> {
  const lowered = choices.map((choice) => choice.toLowerCase());
  const find = (value: string): T | undefined => choices[lowered.indexOf(value.toLowerCase())];
  return { ...single(`one of ${lowered.join(', ')}`, choices[0], find), choices: lowered };
}

export function optional<T>(kind: Kind<T>): Kind<T | undefined> {
  return { ...kind, unset: undefined };
}

export function listOf<T>(item: (text: string, fromCommandLine: boolean) => T): Kind<T[]> {
  return {
    expected: 'a list',
    list: true,
    unset: [],
    parse: (texts, fromCommandLine) =>
      texts.flatMap((value) => (value.trim() ? [item(value.trim(), fromCommandLine)] : [])),
  };
}

export const texts = listOf((value) => value);

export function toggle(flag: string, help: string, more: Partial<Setting<boolean>> = {}): Setting<boolean> {
  return { flag, help, kind: boolean, ...more };
}

/** `--wiki-ref` of `--wiki-ref <ref>`, or `--verbose` of `-v, --verbose`. */
export function longName({ flag }: Setting<unknown>): string {
  return /--[\w-]+/.exec(flag)?.[0] ?? flag;
}

export function grouped<F extends Flags>(group: string, flags: F): F {
  return Object.fromEntries(Object.entries(flags).map(([name, setting]) => [name, { ...setting, group }])) as F;
}
