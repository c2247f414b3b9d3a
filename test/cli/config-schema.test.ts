import { readFileSync } from 'node:fs';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { BY_KEY, parseConfig } from '../../src/settings/config-parse.ts';
import { configSchema } from '../../src/settings/config-schema.ts';

const published = JSON.parse(readFileSync('docs/config.schema.json', 'utf8'));
const validate = new Ajv2020().compile(published);
const PRICE = 'input: 1, output: 2.5, cache-write: "$1", cache-read';

function verdicts(text) {
  const schema = validate(parse(text));
  try {
    parseConfig(Buffer.from(text), 'config.yaml');
    return { schema, parser: true };
  } catch {
    return { schema, parser: false };
  }
}

test('docs/config.schema.json is current (npm run docs)', () => {
  expect(published).toEqual(configSchema());
});

test.for([
  ['', true],
  ['wiki:\naudit: ~', true],
  ['wiki: {enabled: yes, ref: 1.10}\nreview: {min-severity: WARNING, patterns: [./a]}', true],
  [`claude: {prices: {opus: {${PRICE}: 0}}}`, true],
  [`claude: {prices: {opus: {${PRICE}: -1}}}`, false],
  ['claude: {prices: {opus: {input: 1}}}', false],
  ['claude: {prices: {opus: }}', false],
  ['wikis: {}', false],
  ['wiki: true', false],
  ['- wiki', false],
  ['propose: {min-severity: info}', false],
  ['propose: {format: sarif}', false],
])('%j is valid: %s', ([text, valid]) => {
  expect(verdicts(text)).toEqual({ schema: valid, parser: valid });
});

test('the schema and the parser agree on every key', () => {
  const values =
    ', ~, "", true, Off, 0, 1, 7, "7", -1, 2.5, $2, 1234567890, JSON, issues, Warning, a/b, [a], [], [[a]], {a: b}';
  for (const key of BY_KEY.keys()) {
    for (const value of values.split(/, /)) {
      const { schema, parser } = verdicts(`${key.replace('.', ':\n  ')}: ${value}`);
      expect(schema, `${key}: ${value}`).toBe(parser);
    }
  }
});
