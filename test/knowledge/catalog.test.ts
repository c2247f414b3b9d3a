import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { builtInPatterns } from '../../src/knowledge/built-in.ts';
import { catalogSource } from '../../src/knowledge/catalog.ts';
import { patternSection } from '../../src/knowledge/patterns/pattern.ts';
import { patternsForPrompts } from '../../src/knowledge/patterns/prompt.ts';
import { matchRules } from '../../src/knowledge/rules/match.ts';
import { compileRules } from '../../src/knowledge/rules/run.ts';
import { collector, loadFrom } from './support.ts';

const { patterns, warnings } = await loadFrom(catalogSource(), 'built-in');

it('loads every file with no warning', async () => {
  expect(warnings).toEqual([]);
  expect(patterns.length).toBeGreaterThanOrEqual(75);
  expect(patterns).toHaveLength((await catalogSource().list('')).length);
});

it.each(patterns)('$path is complete, and its examples pass', async (pattern) => {
  expect(pattern.hint).toMatch(/^.{20,160}$/);
  expect(pattern.severity).toBeDefined();
  for (const heading of ['What to check', 'Why it matters', 'Not a finding']) {
    expect(patternSection(pattern, heading)).toBeDefined();
  }
  for (const { text } of pattern.rules) {
    expect(parse(text).invalid.length).toBeGreaterThan(1);
    expect(parse(text).valid.length).toBeGreaterThan(0);
  }
  const compiled = collector();
  const rules = await compileRules([pattern], compiled.warn);
  expect(compiled.warnings).toEqual([]);
  expect(rules.flatMap(({ regexes, syntax }) => [...regexes, ...syntax])).toHaveLength(pattern.rules.length);
});

it('lists only what bears on the changed files', () => {
  const listed = (path) =>
    patternsForPrompts(patterns, [path], { scopeByPath: false })({ paths: [path], text: '' }).shared;
  expect(listed('src/a.ts')).toContain('Async callback');
  expect(listed('src/a.ts')).not.toMatch(/Goroutine|Workflow|Migration|Test that/);
  expect(Buffer.byteLength(listed('src/a.ts'))).toBeLessThan(8192);
  for (const path of ['src/a.test.ts', 'src/__tests__/a.ts']) expect(listed(path)).toContain('Test that');
  expect(listed('.github/workflows/ci.yml')).toContain('Workflow');
  expect(listed('db/migrations/001.py')).toContain('Migration');
  expect(listed('README.md')).toBe('');
});

it('has, as a review compiles them, rules for each language that fit all of its grammars', async () => {
  const paths = ['ts', 'tsx', 'js', 'py', 'go', 'rs', 'java'].flatMap((type) => [`a.${type}`, `test/a.${type}`]);
  const grammarsOf = (rules) => rules.flatMap(({ syntax }) => syntax.flatMap(({ grammars }) => grammars));
  const { warn } = collector();
  const trusted = grammarsOf(await compileRules(patterns, warn, { paths }));
  expect(trusted).toEqual(grammarsOf(await compileRules(patterns, warn)));
  expect(new Set(trusted).size).toBe(7);
});

it('finds with all syntax rules in one walk what each finds alone', async () => {
  const everywhere = (await builtInPatterns()).map((pattern) => ({ ...pattern, appliesToPaths: [] }));
  const paths = ['ts', 'py', 'go', 'rs', 'java'].map((type) => `a.${type}`);
  const examples = everywhere
    .flatMap(({ rules }) => rules)
    .flatMap(({ definition }) => (definition.isSyntax ? definition.examples : []));
  const files = examples.flatMap(({ code }, key) => paths.map((path) => ({ path, key, text: `${code}\n` })));
  const hitsOf = async (rules) =>
    (await matchRules(rules, files)).hits.map(({ pattern, path, key }) => `${pattern.name} ${path} ${key}`);
  const together = await compileRules(everywhere, expect.fail, { paths });
  const alone = together.map((rule) => ({ ...rule, pattern: { ...rule.pattern, tier: 'wiki' } }));

  const hits = await hitsOf(together);

  expect(hits.length).toBeGreaterThanOrEqual(examples.filter(({ invalid }) => invalid).length);
  expect(hits).toEqual(await hitsOf(alone));
});
