import { BY_KEY, PRICE_KEYS, PRICES } from './config-parse.ts';
import { boolean, count, dollars, type Kind, texts } from './setting.ts';

type Schema = Record<string, unknown>;

/** A key without a value sets nothing. */
const BLANK = { enum: [null, ''] };
/** The parser reads every scalar as text, so `ref: 1.10` is a ref and `"5"` is a count. */
const TEXT = [{ type: 'string' }, { type: 'number' }, { type: 'boolean' }];
const DOLLARS = [
  { type: 'number', minimum: 0 },
  { type: 'string', pattern: '^\\$?(\\d+\\.?\\d*|\\.\\d+)$' },
];

/** The JSON Schema of the config file, from the table that its parser reads. */
export function configSchema(): Schema {
  const keys = [...BY_KEY].map(([key, { help, kind, default: fallback }]): [string, Schema] => [
    key,
    { description: help, default: fallback, anyOf: [...formsOf(kind), BLANK] },
  ]);
  const sections: Record<string, Schema> = {};
  for (const [key, schema] of [...keys, [PRICES, pricesSchema()] as const, ...projectKeys()]) {
    const [section = '', name = ''] = key.split('.');
    sections[section] = { ...sections[section], [name]: schema };
  }
  return {
    $schema: 'https://json-schema.org/draft/2020-12/schema',
    title: '.planwerk/config.yaml',
    ...mapping(Object.fromEntries(Object.entries(sections).map(([name, properties]) => [name, mapping(properties)]))),
  };
}

function mapping(properties: Schema): Schema {
  return { type: ['object', 'null'], properties, additionalProperties: false };
}

/** The first form is the one that an editor offers. */
function formsOf(kind: Kind<unknown>): Schema[] {
  if (kind.choices) return [{ enum: kind.choices }, inAnyCase(kind.choices)];
  if (kind.list) return [{ type: 'array', items: { anyOf: TEXT } }, ...TEXT];
  if (kind === boolean)
    return [{ type: 'boolean' }, { enum: [0, 1] }, inAnyCase('1 t true yes on 0 f false no off'.split(' '))];
  if (kind === dollars) return DOLLARS;
  if (kind !== count) return TEXT;
  return [
    { type: 'integer', minimum: 0, maximum: 999_999_999 },
    { type: 'string', pattern: '^\\d{1,9}$' },
  ];
}

function inAnyCase(words: string[]): Schema {
  const choices = words.join('|').replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
  return { type: 'string', pattern: `^(${choices})$` };
}

function projectKeys(): [string, Schema][] {
  const commands = { anyOf: [...formsOf(texts), BLANK] };
  const variables = { type: ['object', 'null'], additionalProperties: { anyOf: [...TEXT, BLANK] } };
  return [
    ['project.setup', { description: 'installs and builds, in the sandbox', ...commands }],
    ['project.test', { description: 'runs the tests, in the sandbox', ...commands }],
    ['project.env', { description: 'plain variables for commands in the sandbox', ...variables }],
  ];
}

function pricesSchema(): Schema {
  const names = Object.keys(PRICE_KEYS);
  const price = mapping(Object.fromEntries(names.map((name) => [name, { anyOf: DOLLARS }])));
  return {
    description: 'by model, in US dollars per million tokens',
    type: ['object', 'null'],
    additionalProperties: { ...price, type: 'object', required: names },
  };
}
