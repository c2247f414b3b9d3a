import { expect, test } from 'vitest';
import { parseConfig } from '../../src/settings/config-parse.ts';

const CLEAN = 'wiki:\n  enabled: true\n  ref: 1.10\nreview:\n  patterns:\n    - ./a\n    - ./b,c\n  max-findings: 5\n';
const parse = (text) => parseConfig(Buffer.from(text), 'config.yaml');

test.for([
  ['clean', CLEAN],
  ['bare CR', CLEAN.replaceAll('\n', '\r')],
  ['a BOM and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
  ['comments, a document marker and no final newline', `# ours\n\n---\n${CLEAN.trimEnd()} # five`],
  [
    'flow style and empty keys',
    '{wiki: {enabled: true, ref: "1.10", repo: }, audit: ~, review: {patterns: [./a, "./b,c"], max-findings: 5}}',
  ],
])('%s', ([, text]) => {
  expect(Object.fromEntries(parse(text).values)).toEqual({
    'wiki.enabled': ['true'],
    'wiki.ref': ['1.10'],
    'review.patterns': ['./a', './b,c'],
    'review.max-findings': ['5'],
  });
});

test.for(['', '# nothing yet\n', '---\n'])('%j sets nothing', (text) => {
  expect(parse(text).values.size).toBe(0);
});

test.for([
  [
    'wiki:\n  enable: true\n',
    'config.yaml:2: unknown key "wiki.enable". The keys here are enabled, ref, repo, memory.',
  ],
  ['review:\n  minSeverity: info\n', 'config.yaml:2: unknown key "review.minSeverity". Write min-severity.'],
  ['wiki:\n\u00a0\u00a0enabled: true\n', 'unknown key "\\u{a0}\\u{a0}enabled"'],
  ['wiki:\n  enabled:\u00a0true\n  ref: a\n', 'The line is "  enabled:\\u{a0}true"'],
  ['wiki: true\n', 'config.yaml:1: wiki must hold keys, such as "enabled: …"'],
  [
    'audit:\n  min-severity: high\n',
    'config.yaml:2: audit.min-severity must be one of blocking, critical, warning, info, not "high".',
  ],
  ['review:\n  format: [json]\n', 'config.yaml:2: review.format must be one of'],
  ['wiki:\n\tenabled: true\n', 'config.yaml:2: this is not valid YAML'],
  ['wiki:\n  ref: a\n  ref: b\n', 'config.yaml:3: this is not valid YAML'],
  ['claude:\n  prices:\n    opus: {input: 1}\n', 'needs input, output, cache-write, cache-read'],
  [Buffer.from(`\ufeff${CLEAN}`, 'utf16le'), 'config.yaml is not UTF-8'],
  [`# ${'x'.repeat(70_000)}`, 'larger than 64 KB'],
])('bad config %#', ([text, message]) => {
  expect(() => parse(text)).toThrow(message);
});
