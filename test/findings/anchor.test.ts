import fc from 'fast-check';
import { expect, test } from 'vitest';
import { anchor } from '../../src/findings/anchor.ts';
import { fingerprintOf } from '../../src/findings/fingerprint.ts';
import { Locator } from '../../src/findings/locate.ts';
import { mergeFindings } from '../../src/findings/merge.ts';
import { QuotableText } from '../../src/findings/quote.ts';

const HEAD = {
  'pay.ts': ['function pay(card) {', '  log(card);', '  charge(card,', '    amount);', '  log(card);', '}'],
  'caller.ts': ['pay(customer.card, amount);'],
};
const BASE = { 'old-pay.ts': ['function pay(card) {', '  requireOwner(card);', '  log(card);', '}'] };
const added = (headLine) => ({ kind: 'added', headLine, text: HEAD['pay.ts'][headLine - 1] });
const FILES = [
  {
    path: 'pay.ts',
    previousPath: 'old-pay.ts',
    hunks: [{ lines: [{ kind: 'removed', baseLine: 2, text: '  requireOwner(card);' }, added(3), added(4), added(5)] }],
  },
  { path: 'run.sh', hunks: [] },
];

function check(draft) {
  const locator = new Locator({ files: FILES, lines: async (path, side) => (side === 'head' ? HEAD : BASE)[path] });
  return anchor(
    { severity: 'CRITICAL', title: 'T', problem: 'P', action: 'A', confidence: 'verified', file: 'pay.ts', ...draft },
    locator,
  );
}

const CHARGE = {
  file: 'pay.ts',
  line: 3,
  line_end: 4,
  code_snippet: '  charge(card,\n    amount);',
  unverified: false,
};

test.for([
  ['on its line', { line: 3, code_snippet: '  charge(card,\n    amount);' }, { ...CHARGE, line_check: 'anchored' }],
  ['rewrapped', { line: 90, code_snippet: 'charge(card, amount)' }, { ...CHARGE, line_check: 'reanchored' }],
  [
    'with the gutter',
    { line: 3, code_snippet: '-2|  requireOwner(card);\n+3|  charge(card,\n+4|    amount);' },
    CHARGE,
  ],
  ['in a fence, under b/', { file: 'b/pay.ts', code_snippet: '```ts\ncharge(card,\namount);\n```' }, CHARGE],
  ['with an ellipsis', { code_snippet: 'function pay(card) {\n  ...\n  amount);' }, { line: 1, line_end: 4 }],
  ['of a repeated line', { line: 1, code_snippet: 'log(card);' }, { line: 5 }],
  ['of a repeated line that it names', { line: 2, code_snippet: 'log(card);' }, { line: 2 }],
  ['of removed code', { line: 2, code_snippet: 'requireOwner(card);' }, { file: 'pay.ts', line: 2, side: 'base' }],
  [
    'from another file',
    { file: 'src/nope.ts', line: 9999, code_snippet: 'charge(card, amount);' },
    { ...CHARGE, line_check: 'relocated' },
  ],
  [
    'from outside the diff',
    { file: 'caller.ts', line: 1, code_snippet: 'pay(customer.card' },
    { snippet_check: 'verified: found outside the diff' },
  ],
  [
    'of nothing, for a mode change',
    { file: 'run.sh', line: 7, code_snippet: '' },
    { unverified: false, line: undefined },
  ],
])('a quote %s is placed', async ([, draft, expected]) => {
  expect(await check(draft)).toMatchObject(expected);
});

test.for([
  [{ line: 3, code_snippet: 'refund(card);' }, 'the quoted code is not in that file'],
  [{ line: 2, code_snippet: '}' }, 'the quoted code is not in that file'],
  [{ line: 2, code_snippet: '...' }, 'the quoted code is not in that file'],
  [{ line: 3, code_snippet: ' ' }, 'it quotes no code'],
  [{ file: 'src/nope.ts', line: 9999, code_snippet: 'pay(customer.card, amount);' }, 'there is no such file'],
])('%j is demoted', async ([draft, reason]) => {
  expect(await check(draft)).toMatchObject({
    unverified: true,
    confidence: 'uncertain',
    snippet_check: `demoted: ${reason}`,
  });
});

test.for([
  ['a whole line', '  log(card);', '  log(card.id);', '  log(card.id);'],
  ['a line without its indent', 'log(card);', 'log($&);\n', '  log($&);'],
  ['a part of a line', 'card', 'id', '  log(id);'],
  ['a quote that is spaced otherwise', 'log( card );', 'log(id);', undefined],
  ['no change', 'log(card);', 'log(card);', undefined],
])('a fix for %s replaces whole lines or is only advice', async ([, code_snippet, suggested_fix, replacement]) => {
  const finding = await check({ line: 5, code_snippet, suggested_fix, actionability: 'auto-fix' });
  expect(finding).toMatchObject(
    replacement ? { fix_class: 'AUTO-FIX', suggested_fix: replacement } : { fix_class: 'ASK' },
  );
});

test('any run of lines is found where it is, however it is indented', () => {
  const lines = fc.array(fc.stringMatching(/^[ab;{}+|1 -]{0,4}[ab]$/), { minLength: 1, maxLength: 12 });
  fc.assert(
    fc.property(lines, fc.nat(), fc.nat(), (text, a, b) => {
      const [from, to] = [a % text.length, b % text.length].sort((x, y) => x - y);
      const quote = text
        .slice(from, to + 1)
        .map((line) => `\t${line} `)
        .join('\r\n');
      expect(new QuotableText(text).find(quote)).toContainEqual({ line: from + 1, lineEnd: to + 1 });
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("fingerprints follow the Go tool's formula", () => {
  // printf '%s' 'src/a.ts|code|if (a) b();' | sha256sum
  expect(fingerprintOf({ file: 'src/A.ts', code_snippet: '  if (a)\n\tb();\n', title: 'x' })).toBe('1a5f6ae31596c3e0');
  expect(fingerprintOf({ file: 'src/A.ts', title: 'No Test' })).toBe('c5fd11b3a97943cd');
});

test('a finding that failed its check neither raises nor hides one that passed', async () => {
  const passed = await check({
    line: 3,
    code_snippet: 'charge(card,',
    severity: 'WARNING',
    confirmed_by: ['adversarial'],
  });
  const invented = await check({
    line: 3,
    code_snippet: 'refund(card);',
    severity: 'BLOCKING',
    confirmed_by: ['primary'],
  });

  expect(mergeFindings([invented, passed])).toEqual([passed]);
});

test('a quote from the middle of a private key shows none of the key, and keeps its line', async () => {
  const body = Array.from({ length: 12 }, (_, at) => `${'Zm9v'.repeat(15)}AA${at + 10}`);
  const label = 'RSA PRIVATE KEY-----';
  const lines = ['const key = `', `-----BEGIN ${label}`, ...body, 'Zm9vZQ==', `-----END ${label}`, '`;', 'use(key);'];
  const locator = new Locator({ files: [], lines: async () => lines });
  const at = (line) => anchor({ title: 'T', file: 'key.ts', line, code_snippet: lines[line - 1] }, locator);
  const [middle, after] = [await at(8), await at(17)];
  expect(middle).toMatchObject({ line: 8, unverified: false, code_snippet: '[REDACTED:private-key]' });
  expect(after.frame).toEqual({
    first_line: 15,
    lines: ['[REDACTED:private-key]', '[REDACTED:private-key]', '`;', 'use(key);'],
  });
  expect(JSON.stringify([middle, after])).not.toContain('Zm9v');
});
