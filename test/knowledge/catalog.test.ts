import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { catalogSource } from '../../src/knowledge/catalog.ts';
import { patternsForPrompt } from '../../src/knowledge/patterns/prompt.ts';
import { patternSection } from '../../src/knowledge/patterns/sections.ts';
import { compileRules } from '../../src/knowledge/rules/run.ts';
import { collector, loadFrom } from './support.ts';

const { patterns, warnings } = await loadFrom(catalogSource(), 'built-in');

it('loads every file with no warning', async () => {
  expect(warnings).toEqual([]);
  expect(patterns.length).toBeGreaterThanOrEqual(15);
  expect(patterns).toHaveLength((await catalogSource().list('')).length);
});

it.each(patterns)('$path is complete, and its examples pass', async (pattern) => {
  expect(pattern.hint).toMatch(/^.{20,160}$/);
  expect(pattern.severity).toBeDefined();
  for (const heading of ['What to check', 'Why it matters', 'Not a finding']) {
    expect(patternSection(pattern, heading)).toBeDefined();
  }
  for (const { text } of pattern.rules) expect(Object.keys(parse(text))).toEqual(['regex', 'invalid', 'valid']);
  const compiled = collector();
  expect(await compileRules([pattern], compiled.warn)).toHaveLength(pattern.rules.length);
  expect(compiled.warnings).toEqual([]);
});

it('lists only what bears on the changed files', () => {
  const listed = (path) => patternsForPrompt(patterns, { paths: [path], text: '' }, { scopeByPath: false }).text;
  expect(listed('src/a.ts')).toContain('Async callback');
  expect(listed('src/a.ts')).not.toMatch(/Goroutine|Workflow|Migration|Test that/);
  expect(Buffer.byteLength(listed('src/a.ts'))).toBeLessThan(2048);
  expect(listed('.github/workflows/ci.yml')).toContain('Workflow');
  expect(listed('db/migrations/001.py')).toContain('Migration');
  expect(listed('README.md')).toBe('');
});
