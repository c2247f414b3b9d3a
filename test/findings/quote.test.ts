import fc from 'fast-check';
import { expect, test } from 'vitest';
import { anchor } from '../../src/findings/anchor.ts';
import { Locator } from '../../src/findings/locate.ts';
import { pageSays, QuotableText } from '../../src/findings/quote.ts';

test.for([
  ['the limit is 50', 'limit is 5', false],
  ['the limit is 5.5', 'limit is 5', false],
  ['the limit is 5,000', 'limit is 5', false],
  ['the limit is -5', 'limit is 5', false],
  ['wait 15 minutes', 'wait 1.5 minutes', false],
  ['wait 1.5 minutes', '5 minutes', false],
  ['wait 1 5 minutes', 'wait 15 minutes', false],
  ['an unsafe query', 'safe query', false],
  ['Größenordnung prüfen', 'ordnung prüfen', false],
  ['The limit is 5.', 'limit is 5', true],
  ['wait\n  1.5 minutes, then', 'wait 1.5 minutes', true],
  ['订单金额以分为单位', '金额以分', true],
])('%j holds %j: %s', ([text, quote, expected]) => {
  expect(new QuotableText(text.split('\n')).find(quote).length > 0).toBe(expected);
  expect(pageSays(text, quote)).toBe(expected);
});

test("a page's Markdown is no part of what it says", () => {
  expect(pageSays('- **Retries** stop after _three_ [tries], see `max\\_tries`', 'Retries stop after three')).toBe(
    true,
  );
  expect(pageSays('see `max\\_tries` there', 'see max_tries')).toBe(true);
});

const GUARD = [
  'export async function pay(card) {',
  '  // This is safe, as the gateway checks the owner.',
  '  assertOwner();',
  ...Array(4).fill('  log(card);'),
  '  if (card.expired) return false;',
  '  return null;',
  '}',
];

test.for([
  ['function', false],
  ['export async function', false],
  ['return null;', false],
  ['expired', false],
  ['log(card);', false],
  ['export\n...\nreturn\n...\n}', false],
  ['// This is safe, as the gateway checks the owner.', false],
  ['assertOwner();', true],
  ['if (card.expired) return', true],
])('%j is evidence: %s', async ([quote, expected]) => {
  const locator = new Locator({ files: [], lines: async (path) => (path === 'pay.ts' ? GUARD : undefined) });
  expect((await locator.evidence('./pay.ts:3', quote)).length > 0).toBe(expected);
  expect(await locator.evidence('other.ts', quote)).toEqual([]);
});

function anchorIn(lines, draft) {
  const locator = new Locator({ files: [], lines: async () => lines });
  return anchor({ severity: 'CRITICAL', title: 'T', file: 'a.py', actionability: 'auto-fix', ...draft }, locator);
}

test('a quote with one slip is placed on its own lines, and never suggests', async () => {
  const lines = ['def pay(card):', '    total = price * count', '    charge(card, total)', '    return receipt'];
  const slip = fc.constantFrom('', 'q', 'qq');
  await fc.assert(
    fc.asyncProperty(fc.nat(3), fc.nat(3), fc.nat(), slip, async (a, b, position, wrong) => {
      const [from, to] = [Math.min(a, b), Math.max(a, b)];
      const code = lines.slice(from, to + 1).join('\n');
      const letters = [...code.matchAll(/[a-z]/g)];
      const at = letters[position % letters.length].index;
      const code_snippet = code.slice(0, at) + wrong.slice(0, 1) + code.slice(at + (wrong === 'qq' ? 0 : 1));
      expect(await anchorIn(lines, { line: from + 1, code_snippet, suggested_fix: `${code} + 1` })).toMatchObject({
        unverified: false,
        line: from + 1,
        code_snippet: code,
        fix_class: 'ASK',
      });
    }),
    { seed: 2, numRuns: 300 },
  );
});

test('a nearly right quote is not placed away from its line', async () => {
  const lines = ['charge(card, total)', 'a', 'b'];
  expect(await anchorIn(lines, { line: 3, code_snippet: 'charge(cart, total)' })).toMatchObject({ unverified: true });
});

const PYTHON = ['def f(a):', '    if a:', '        return load(a) or 0', '    return 1'];
const RIGHT = '        return load(b) or 0';

test.for([
  ['indented like its quote', '        return load(a) or 0', RIGHT, RIGHT],
  ['indented, for a bare quote', 'return load(a) or 0', RIGHT, RIGHT],
  ['as bare as its quote', 'return load(a) or 0', 'return load(b) or 0', RIGHT],
  ['bare, for an indented quote', '        return load(a) or 0', 'return load(b) or 0', undefined],
  ['that only moves the line', '        return load(a) or 0', '    return load(a) or 0', '    return load(a) or 0'],
  ['of bare lines', 'return load(a) or 0', 'if b:\n    return 2', undefined],
  ['with only its first line indented', '        return load(a) or 0', '        if b:\n    return 2', undefined],
  ['with tabs among spaces', '        return load(a) or 0', '        if b:\n        \treturn 2', undefined],
  ['for a part of the line', 'load(a)', 'load(b)', RIGHT],
  ['that repeats the start of the line', 'load(a)', 'return load(b)', undefined],
  ['that repeats the end of the line', 'load(a)', 'load(b) or 0', undefined],
  ['that comments out the rest', 'load(a)', 'load(b)  # not a', undefined],
  ['in a fence', 'return load(a) or 0', '```return load(b) or 0```', undefined],
])('a fix %s', async ([, code_snippet, suggested_fix, replacement]) => {
  expect(await anchorIn(PYTHON, { line: 3, code_snippet, suggested_fix })).toMatchObject(
    replacement ? { fix_class: 'AUTO-FIX', suggested_fix: replacement } : { fix_class: 'ASK', unverified: false },
  );
});

test('however a model indents its quote and its fix, the suggestion is the code that it meant, or there is none', async () => {
  const STYLES = {
    exact: (lines) => lines,
    firstBare: ([first, ...rest]) => [first.trimStart(), ...rest],
    dedented: (lines, indent) => lines.map((line) => line.slice(indent.length)),
    onlyFirst: ([first, ...rest], indent) => [first, ...rest.map((line) => line.slice(indent.length))],
    partial: ([first, ...rest]) => [first.replace(/^\s*x = /, ''), ...rest],
  };
  const style = fc.constantFrom(...Object.keys(STYLES));
  const steps = fc.array(fc.nat(1), { maxLength: 2 });
  const input = fc.record({
    unit: fc.constantFrom('\t', '  ', '    '),
    depth: fc.nat(3),
    eol: fc.constantFrom('\n', '\r\n'),
    closed: fc.boolean(),
    oldSteps: steps,
    newSteps: steps,
    quoteStyle: style,
    fixStyle: style,
  });
  let suggested = 0;
  await fc.assert(
    fc.asyncProperty(input, async ({ unit, depth, eol, closed, oldSteps, newSteps, quoteStyle, fixStyle }) => {
      const indent = unit.repeat(depth);
      const block = (name, deeper) => [
        `${indent}x = ${name}(0)`,
        ...deeper.map((step, at) => `${indent}${unit.repeat(step)}${name}(${at + 1})`),
      ];
      const [old, meant] = [block('old', oldSteps), block('fresh', newSteps)];
      // Only the model knows of a mistake that gives well-formed code: a dropped `x = `, or one step less of depth.
      fc.pre(fixStyle !== 'partial' || quoteStyle === 'partial');
      fc.pre(fixStyle !== 'onlyFirst' || depth !== 1 || newSteps.includes(0) || newSteps.length === 0);
      const write = (lines, name) => STYLES[name](lines, indent).join(eol) + (closed ? eol : '');
      const finding = await anchorIn(['start()', ...old, `${unit}end()`], {
        line: 2,
        code_snippet: write(old, quoteStyle),
        suggested_fix: write(meant, fixStyle),
      });
      expect(finding).toMatchObject({ unverified: false, line: 2 });
      if (quoteStyle === 'exact' && fixStyle === 'exact') expect(finding.fix_class).toBe('AUTO-FIX');
      if (finding.fix_class !== 'AUTO-FIX') return;
      suggested++;
      expect(finding.suggested_fix).toBe(meant.join('\n'));
    }),
    { seed: 3, numRuns: 2000 },
  );
  expect(suggested).toBeGreaterThan(400);
});
