import { expect, it, onTestFinished, vi } from 'vitest';
import { matchRules } from '../../src/knowledge/rules/match.ts';
import { compileRules } from '../../src/knowledge/rules/run.ts';
import { collector, load } from './support.ts';

async function compile(...blocks) {
  const fences = blocks.map((block) => `\`\`\`planwerk-rule\n${block}\n\`\`\`\n`).join('');
  const { patterns } = await load({ 'a.md': `# Review Pattern: Raw\n**Applies-To-Paths**: src\n## Rule\n${fences}` });
  const { warnings, warn } = collector();
  return { rules: await compileRules(patterns, warn), warnings };
}

const RAW = "language: [typescript, javascript]\nrule: { pattern: 'db.raw($$$)' }";
const file = (path, text, added) => ({ path, text, added: added && new Set(added) });
const places = async (rules, ...files) =>
  (await matchRules(rules, files)).hits.map(({ path, line, lineEnd }) => `${path}:${line}-${lineEnd}`);

it('reports each added line once, within the paths of the pattern', async () => {
  const { rules, warnings } = await compile("regex: 'raw\\(\\)$'\ninvalid: ['raw()']\nvalid: [12]", 'regex: raw.. raw');
  const text = 'raw()\nraw() raw()\nfine()\nraw()\r\n';
  const { hits } = await matchRules(rules, [file('src/a.ts', text, [2, 3, 4]), file('lib/a.ts', text)]);
  expect(warnings).toEqual([]);
  expect(hits).toMatchObject([
    { pattern: { name: 'Raw' }, path: 'src/a.ts', line: 2, text: 'raw() raw()' },
    { path: 'src/a.ts', line: 4, text: 'raw()' },
  ]);
});

it('matches code, and not comments or strings, in every spelling of the language', async () => {
  const { rules } = await compile(RAW);
  const text = '\uFEFF// db.raw(a)\r\nconst s = "db.raw(é)";\r\ndb\r\n  .raw(a);\r\n';
  const paths = ['ts', 'mts', 'cts', 'tsx', 'js', 'jsx', 'mjs', 'CJS'].map((extension) => `src/a.${extension}`);
  expect(await places(rules, ...[...paths, 'src/a.py'].map((path) => file(path, text)))).toEqual(
    paths.map((path) => `${path}:3-4`),
  );
});

it('counts a match for an added line of it, unless that is deep inside a long one', async () => {
  const { rules } = await compile(RAW);
  const call = (lines) => `db.raw(\n${'a,\n'.repeat(lines - 2)});\nother();\n`;
  expect(await places(rules, file('src/a.ts', call(12), [11]))).toEqual(['src/a.ts:1-12']);
  expect(await places(rules, file('src/a.ts', call(12), [13]))).toEqual([]);
  expect(await places(rules, file('src/a.ts', call(40), [20]))).toEqual([]);
  expect(await places(rules, file('src/a.ts', call(40), [2]))).toEqual(['src/a.ts:1-40']);
});

it.each([
  ["{ any: [{ pattern: 'absent()' }, { pattern: 'f($A)' }] }"],
  ["{ pattern: 'f($A)', not: { has: { regex: absent } } }"],
  ["{ kind: identifier, regex: '^(absent|f)$' }"],
  ["{ kind: identifier, regex: '^fx?$' }"],
  ["{ kind: identifier, regex: '(?i)^F$' }"],
  ['{ kind: number, nthChild: { position: 1, reverse: true } }'],
  ["{ pattern: { context: 'absent = f(1)', selector: call_expression } }"],
])('does not pass over a file that %s matches', async (rule) => {
  const { rules } = await compile(`language: ts\nrule: ${rule}`);
  expect(await places(rules, file('src/a.ts', 'f(1)'))).toEqual(['src/a.ts:1-1']);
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
  ['language: cobol\nrule: { pattern: a }', '"cobol" is unknown'],
  ['rule: { pattern: a }', 'no language'],
  ['language: go\nrule: a', 'no rule'],
  ['language: go\nregex: a', 'mixes'],
  ['language: go\nrule: &a { not: *a }', 'not valid YAML'],
  ['language: go\nrule: { kind: nonsense }', 'does not compile for go'],
  ['language: go\nrule: { patern: a }', 'patern'],
  ['language: [ts, js]\nrule: { kind: as_expression }', 'does not compile for JavaScript'],
  ['language: rust\nrule: { pattern: a() }\ninvalid: ["// a()"]', 'does not match its invalid'],
  ['language: java\nrule: { pattern: a() }\nvalid: ["a( );"]', 'matches its valid'],
])('skips %j with a warning', async (block, cause) => {
  const { rules, warnings } = await compile(block);
  expect(rules).toEqual([]);
  expect(warnings).toEqual([expect.stringContaining(cause)]);
  expect(warnings[0]).toMatch(/^wiki:a.md:\d: .*"Raw"/);
});

it('names the line of the example that fails', async () => {
  const { warnings } = await compile('regex: a\ninvalid:\n  - a\n  - b');
  expect(warnings).toEqual([expect.stringMatching(/^wiki:a.md:8: /)]);
});

it('does not compile a syntax rule for a change without its language', async () => {
  const { patterns } = await load({
    'a.md': '# Review Pattern: A\n```planwerk-rule\nlanguage: go\nrule: { kind: nonsense }\n```\n',
  });
  const { warnings, warn } = collector();
  expect(await compileRules(patterns, warn, { paths: ['a.ts'] })).toEqual([]);
  expect(warnings).toEqual([]);
  await compileRules(patterns, warn, { paths: ['a.go'] });
  expect(warnings).toHaveLength(1);
});

it('finishes on an expression that would backtrack for ever', async () => {
  const { rules } = await compile("regex: '(a+)+$'");
  expect(await places(rules, file('src/a', `${'a'.repeat(19_000)}!\naa`))).toEqual(['src/a:2-2']);
});

it('leaves the examples in a pattern alone', async () => {
  const { rules } = await compile('regex: raw');
  const files = [file('src/p.md', '# Review Pattern: Raw\nraw', [2]), file('src/notes.md', '# Notes\nraw', [2])];
  expect(await places(rules, ...files)).toEqual(['src/notes.md:2-2']);
});

it('checks long lines and minified files, and counts what is too large to parse', async () => {
  const { rules } = await compile(RAW, 'regex: legacy');
  const { hits, skipped } = await matchRules(rules, [
    file('src/a.txt', `${'legacy'.padEnd(20_001)}\n${'legacy'.padEnd(20_000)}`),
    file('src/b.ts', 'db.raw(a)\0'),
    file('src/c.js', 'db.raw(a);'.repeat(300)),
    file('src/d.ts', 'db.raw(a);\n'.repeat(200_000)),
  ]);
  expect(hits.map(({ path, line }) => `${path}:${line}`)).toEqual(['src/a.txt:1', 'src/a.txt:2', 'src/c.js:1']);
  expect(skipped).toEqual([{ path: 'src/d.ts', reason: 'huge', forTeam: true }]);
});

it('stops a slow regex, says so, and runs the others', async () => {
  const { rules, warnings } = await compile('regex: raw');
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => vi.useRealTimers());
  const slow = { ...rules[0], regexes: [() => Boolean(vi.advanceTimersByTime(11_000))] };
  const { hits, stopped } = await matchRules([slow, ...rules], [file('src/a', 'raw\nraw')]);
  expect(hits.map(({ line }) => line)).toEqual([1, 1, 2]);
  expect(stopped).toEqual([slow]);
  expect(warnings).toEqual([expect.stringMatching(/"Raw".*stopped at src\/a:2/)]);
});

it('ends a syntax rule that would run for hours, and runs the others', async () => {
  const nested = (depth) => (depth ? `{ has: { stopBy: end, all: [${nested(depth - 1)}] } }` : '{ kind: regex }');
  const slow = await compile(`language: ts\nrule: { kind: array, all: [${nested(8)}] }`);
  const { rules } = await compile(RAW);
  const text = `db.raw(${'['.repeat(200)}${']'.repeat(200)})`;
  const { hits, stopped } = await matchRules([...slow.rules, ...rules], [file('src/a.ts', text)], { budgetSeconds: 2 });
  expect(stopped).toEqual(slow.rules);
  expect(hits).toHaveLength(1);
  expect(slow.warnings).toEqual([expect.stringMatching(/"Raw".*stopped at src\/a.ts/)]);
});
