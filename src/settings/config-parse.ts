import { join } from 'node:path';
import { isAlias, isMap, isScalar, isSeq, LineCounter, type Node, parseDocument } from 'yaml';
import { modelId } from '../claude/models.ts';
import type { Price, Prices } from '../claude/prices.ts';
import { UserError } from '../core/errors.ts';
import type { Project } from '../core/project.ts';
import { parse } from './resolve.ts';
import { dollars, type Setting, text, texts } from './setting.ts';
import { SETTINGS } from './settings.ts';

const MAX_BYTES = 64 * 1024;
export const PRICES = 'claude.prices';
export const PRICE_KEYS = {
  input: 'input',
  output: 'output',
  'cache-write': 'cacheWrite',
  'cache-read': 'cacheRead',
} as const;

export const BY_KEY = new Map<string, Setting<unknown>>(
  Object.values<Setting<unknown>>(SETTINGS).flatMap(
    (setting) => setting.config?.map((key) => [key, setting] as const) ?? [],
  ),
);
const KEYS = [...BY_KEY.keys(), PRICES, 'project.setup', 'project.test', 'project.env'];
const PLAIN_TEXT = { flag: '', help: '', kind: text };
const COMMANDS = { flag: '', help: '', kind: texts };

export interface Config {
  /** From the working directory. */
  file?: string;
  /** By dotted key: one text, or a list's items. */
  values: ReadonlyMap<string, string[]>;
  prices: Prices;
  project: Project;
}

/** A key with its value, and the place to name in a message. */
interface Field {
  name: string;
  where: string;
  value: Node | undefined;
}

/** `folder` leads from the working directory to the one that holds `.planwerk`. */
export function parseConfig(bytes: Uint8Array, file: string, folder = ''): Config {
  const fieldsOf = readYaml(decode(bytes, file), file);
  const values = new Map<string, string[]>();
  const prices = new Map<string, Price>();
  const project: Project = { env: {} };
  for (const section of fieldsOf()) {
    requireKnown(
      section,
      KEYS.map((key) => key.split('.')[0] ?? ''),
      '',
    );
    const names = KEYS.flatMap((key) =>
      key.startsWith(`${section.name}.`) ? [key.slice(section.name.length + 1)] : [],
    );
    for (const field of fieldsOf(section, names[0])) {
      requireKnown(field, names, `${section.name}.`);
      const key = `${section.name}.${field.name}`;
      const setting = BY_KEY.get(key);
      const fromCwd = (text: string): string =>
        folder && setting?.isPath?.(text.trim()) ? join(folder, text.trim()) : text;
      if (setting && field.value) values.set(key, textsOf(field, setting, key).map(fromCwd));
      if (key === 'project.env') project.env = Object.fromEntries(fieldsOf(field, 'NODE_ENV').map(variableOf));
      else if (section.name === 'project' && field.value) {
        project[field.name as 'setup' | 'test'] = textsOf(field, COMMANDS, key).join('\n').trim();
      }
      if (key !== PRICES) continue;
      for (const model of fieldsOf(field, 'opus'))
        prices.set(modelId(model.name), priceOf(model, fieldsOf(model, 'input')));
    }
  }
  return { values, prices, project };
}

function decode(bytes: Uint8Array, file: string): string {
  if (bytes.length > MAX_BYTES) throw new UserError(`${file} is larger than 64 KB, the limit for a config file.`);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
  } catch {
    throw new UserError(`${file} is not UTF-8. Save it as UTF-8.`);
  }
}

/** Gives the fields of a mapping, or of the document. `example` is a key to show when it is no mapping. */
function readYaml(source: string, file: string): (parent?: Field, example?: string) => Field[] {
  const lineCounter = new LineCounter();
  // Every scalar stays text, so that `ref: 1.10` is not the number 1.1.
  const document = parseDocument(source, { schema: 'failsafe', lineCounter, prettyErrors: false });
  const at = (offset = 0): string => `${file}:${lineCounter.linePos(offset).line}`;
  const [error] = document.errors;
  if (error) {
    const line = source.split('\n')[lineCounter.linePos(error.pos[0]).line - 1] ?? '';
    throw new UserError(
      `${at(error.pos[0])}: this is not valid YAML: ${error.message}. The line is ${spelledOut(line)}.`,
    );
  }
  const present = (node: unknown): Node | undefined => {
    const target = isAlias(node) ? node.resolve(document) : (node as Node | null);
    const blank =
      isScalar(target) &&
      (target.source === '' || (target.type === 'PLAIN' && /^(~|null)$/i.test(target.source ?? '')));
    return blank ? undefined : (target ?? undefined);
  };
  return (parent, example = 'wiki') => {
    const node = parent ? parent.value : present(document.contents);
    if (!node) return [];
    if (!isMap(node)) {
      throw new UserError(
        `${at(node.range?.[0])}: ${parent?.name ?? 'the file'} must hold keys, such as "${example}: …" on a line of its own.`,
      );
    }
    return node.items.map(({ key, value }) => ({
      name: String(key),
      where: at((key as Node | null)?.range?.[0]),
      value: present(value),
    }));
  };
}

function requireKnown({ name, where }: Field, known: string[], prefix: string): void {
  if (known.includes(name)) return;
  const letters = (key: string): string => key.toLowerCase().replace(/[^a-z]/g, '');
  const meant = known.find((key) => letters(key) === letters(name));
  const fix = meant ? `Write ${meant}.` : `The keys here are ${[...new Set(known)].join(', ')}.`;
  throw new UserError(`${where}: unknown key ${spelledOut(prefix + name)}. ${fix}`);
}

/** An invisible or look-alike character would otherwise make the message a riddle. */
function spelledOut(text: string): string {
  return `"${text.slice(0, 60).replace(/[^ -~]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`)}"`;
}

function textsOf({ where, value }: Field, setting: Setting<unknown>, key: string): string[] {
  const items = setting.kind.list && isSeq(value) ? value.items : [value];
  if (!items.every(isScalar))
    throw new UserError(`${where}: ${key} must be ${setting.kind.expected}${setting.kind.list ? ' of texts' : ''}.`);
  const written = items.map((item) => String(item.value));
  parse(setting, written, `${where}: ${key}`, false);
  return written;
}

function variableOf(field: Field): [string, string] {
  if (!/^[A-Za-z_]\w*$/.test(field.name))
    throw new UserError(`${field.where}: ${spelledOut(field.name)} is no name for a variable.`);
  return [field.name, field.value ? textsOf(field, PLAIN_TEXT, `project.env.${field.name}`).join('') : ''];
}

function priceOf(model: Field, fields: Field[]): Price {
  const price: Partial<Price> = {};
  for (const field of fields) {
    requireKnown(field, Object.keys(PRICE_KEYS), `${PRICES}.${model.name}.`);
    const setting = { flag: '', help: '', kind: dollars };
    price[PRICE_KEYS[field.name as keyof typeof PRICE_KEYS]] = parse(
      setting,
      textsOf(field, setting, field.name),
      field.name,
      false,
    );
  }
  if (Object.keys(price).length === Object.keys(PRICE_KEYS).length) return price as Price;
  throw new UserError(
    `${model.where}: the price of ${model.name} needs ${Object.keys(PRICE_KEYS).join(', ')}, in dollars per million tokens.`,
  );
}
