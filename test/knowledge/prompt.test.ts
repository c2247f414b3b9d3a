import { expect, it } from 'vitest';
import { patternsForPrompts, patternText } from '../../src/knowledge/patterns/prompt.ts';
import { pattern } from './support.ts';

function prompt(patterns, text = '', paths = ['src/a.ts'], scopeByPath = false) {
  const { shared, own, ...counts } = patternsForPrompts(patterns, paths, { scopeByPath })({ paths, text });
  return { text: [shared, own].filter(Boolean).join('\n\n'), ...counts };
}
const many = (count, fields = {}) =>
  Array.from({ length: count }, (_, n) =>
    pattern(`Filler ${n}.`, { hint: 'General advice. '.repeat(8), body: 'Some prosé. '.repeat(100), ...fields }),
  );
const queries = pattern('Last', { hint: 'Raw query', body: 'Use the builder. '.repeat(100) });

it('is empty without patterns', () => {
  expect(prompt([])).toEqual({ text: '', inline: 0, indexed: 0 });
});

it('does not depend on the focus when everything fits', () => {
  const patterns = [...many(5), queries];
  expect(prompt(patterns, 'raw query')).toEqual(prompt(patterns, 'general advice'));
  expect(prompt(patterns)).toMatchObject({ inline: 6, indexed: 0 });
});

it('includes the most relevant whole, and names the others, within 60 KB', () => {
  const patterns = [...many(500), queries];
  const before = JSON.stringify(patterns);
  const { text, inline, indexed } = prompt(patterns, 'db.runRawQueries()');
  expect(text).toContain(patternText(queries));
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(60 * 1024);
  expect(patterns.filter(({ name }) => !text.includes(name))).toEqual([]);
  expect(inline + indexed).toBe(501);
  expect(prompt(patterns, 'general advice').text).not.toContain(patternText(queries));
  expect(JSON.stringify(patterns)).toBe(before);
});

it('gives each hunk its closest pattern, however many words another hunk has', () => {
  const patterns = [...many(3000), queries];
  const topics = ['general advice '.repeat(500), 'rawQuery()'];
  const focus = { paths: ['a.ts'], text: topics.join('\n'), topics: () => topics };
  const { shared, own } = patternsForPrompts(patterns, ['a.ts'], { scopeByPath: false })(focus);
  expect(own).toContain('Raw query');
  expect(shared).toBe('The project has 3001 more patterns. search_knowledge finds them.');
});

it('prefers a pattern written for the changed path', () => {
  const local = { ...queries, appliesToPaths: ['src'] };
  expect(prompt([...many(100), local], 'general advice').text).toContain(patternText(local));
});

it('only names a pattern for other paths when scoping', () => {
  const patterns = [{ ...queries, appliesToPaths: ['*.go'] }];
  expect(prompt(patterns).inline).toBe(1);
  expect(prompt(patterns, '', ['a.ts'], true)).toEqual({
    text: expect.stringMatching(/\n- Last$/),
    inline: 0,
    indexed: 1,
  });
});

it('lists built-in patterns for the changed files within 8 KB', () => {
  const go = pattern('Go only', { tier: 'built-in', appliesToPaths: ['*.go'] });
  const { text, inline, indexed } = prompt(
    [go, ...many(100, { tier: 'built-in' }), { ...queries, tier: 'built-in' }],
    'query',
  );
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(8 * 1024);
  expect(text).toContain('- Last | Raw query');
  expect(text).not.toContain('Go only');
  expect([inline, indexed]).toEqual([0, 101]);
});
