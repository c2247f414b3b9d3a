import { expect, it, onTestFinished, vi } from 'vitest';
import { compileRules, matchRules } from '../../src/knowledge/rules/run.ts';
import { collector, load } from './support.ts';

async function compile(...blocks) {
  const fences = blocks.map((block) => `\`\`\`planwerk-rule\n${block}\n\`\`\`\n`).join('');
  const { patterns } = await load({ 'a.md': `# Review Pattern: Raw\n**Applies-To-Paths**: src\n## Rule\n${fences}` });
  const { warnings, warn } = collector();
  return { rules: await compileRules(patterns, warn), warnings };
}

const file = (path, lines, content = 'text') => ({ path, status: 'modified', content, hunks: [{ lines }] });
const added = (text, headLine = 1) => ({ kind: 'added', text, headLine });

it('reports each added line once, within the paths of the pattern', async () => {
  const { rules, warnings } = await compile("regex: 'raw\\(\\)$'\ninvalid: ['raw()']\nvalid: [12]", 'regex: raw.. raw');
  const lines = [
    { kind: 'context', text: 'raw()', baseLine: 1, headLine: 1 },
    { kind: 'removed', text: 'raw()', baseLine: 2 },
    added('raw() raw()', 2),
    added('fine()', 3),
    added('raw()\r', 4),
  ];
  const hits = matchRules(rules, [file('src/a.ts', lines), file('lib/a.ts', lines), file('src/l', lines, 'symlink')]);
  expect(warnings).toEqual([]);
  expect(hits).toMatchObject([
    { pattern: { name: 'Raw' }, path: 'src/a.ts', line: 2, text: 'raw() raw()' },
    { path: 'src/a.ts', line: 4, text: 'raw()' },
  ]);
});

it.each([
  ["regex: '('", 'missing closing'],
  ["regex: 'a(?!b)'", 'lookaround'],
  ["regex: 'a", 'not valid YAML'],
  ['regex: "\\bdb"', 'backspace'],
  ['regex: ‘db’', 'curly quotes'],
  ['regex: [a-z]', 'no regex'],
  ['', 'no keys'],
  ["regex: 'a*'", 'every line'],
  ["regex: 'a.{900}b.{900}'", 'too large'],
  ['regex: a\nflags: i', '"flags" is unknown'],
  ['regex: a\ninvalid: [b]', 'does not match its invalid example "b"'],
  ['regex: a\nvalid: [ab]', 'matches its valid example "ab"'],
  ['regex: a\ninvalid:\n  - a: 1', 'not a list of text'],
  ['language: go\nrule: { pattern: a }', 'only regex rules'],
])('skips %j with a warning', async (block, cause) => {
  const { rules, warnings } = await compile(block);
  expect(rules).toEqual([]);
  expect(warnings).toEqual([expect.stringContaining(cause)]);
  expect(warnings[0]).toMatch(/^wiki:a.md:4: .*"Raw"/);
});

it('finishes on an expression that would backtrack for ever', async () => {
  const { rules } = await compile("regex: '(a+)+$'");
  const lines = [added(`${'a'.repeat(19_000)}!`), added('aa', 2)];
  expect(matchRules(rules, [file('src/a', lines)])).toMatchObject([{ line: 2 }]);
});

it('leaves minified lines alone', async () => {
  const { rules } = await compile('regex: raw');
  const lines = [added('raw'.padEnd(20_001)), added('raw'.padEnd(20_000), 2)];
  expect(matchRules(rules, [file('src/a', lines)])).toMatchObject([{ line: 2 }]);
});

it('stops a slow rule, says so, and runs the others', async () => {
  const { rules, warnings } = await compile('regex: raw');
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => vi.useRealTimers());
  const slow = { ...rules[0], matches: () => Boolean(vi.advanceTimersByTime(11_000)) };
  const stopped = [];
  const hits = matchRules([slow, ...rules], [file('src/a', [added('raw'), added('raw', 2)])], (rule) =>
    stopped.push(rule),
  );
  expect(hits.map(({ line }) => line)).toEqual([1, 1, 2]);
  expect(stopped).toEqual([slow]);
  expect(warnings).toEqual([expect.stringMatching(/"Raw".*stopped at src\/a:2/)]);
});
