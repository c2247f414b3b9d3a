import { expect, test } from 'vitest';
import { CitedPaths } from '../../src/pipeline/cited-paths.ts';
import { sourceOf } from '../knowledge/support.ts';

const paths = await CitedPaths.of(
  sourceOf({ 'src/db/pool.ts': 'a\nb\n', 'src/a/index.ts': '', 'src/b/index.ts': '', 'logs/12:30': '' }),
);

test.each([
  ['`./src/db/pool.ts`', { path: 'src/db/pool.ts' }],
  ['/src/db/', { path: 'src/db' }],
  ['src/db/pool.ts:1-2', { path: 'src/db/pool.ts', line: 1 }],
  ['src/db/pool.ts#L2', { path: 'src/db/pool.ts', line: 2 }],
  ['logs/12:30', { path: 'logs/12:30' }],
  ['src/db/pool.ts:3', { path: 'src/db/pool.ts', line: 3, problem: 'has no line 3' }],
  ['src/../../x', { path: '../x', problem: 'is outside the repository' }],
  ['index.ts', { path: 'index.ts', problem: 'does not exist' }],
])('%s', async (cited, checked) => {
  expect(await paths.check(cited)).toEqual(checked);
});

test.each([
  ['a/index.ts', 'src/a/index.ts'],
  ['lib/Pool.ts', 'src/db/pool.ts'],
  ['src/db/pool.js', 'src/db/pool.ts'],
  ['db', 'src/db'],
])('suggests for %s', async (cited, suggestion) => {
  expect((await paths.check(cited)).suggestion).toBe(suggestion);
});

test('a new path must not exist', async () => {
  expect((await paths.check('src/new.ts', { isNew: true })).problem).toBeUndefined();
  expect((await paths.check('src/db', { isNew: true })).problem).toBe('is called new, but exists');
});

test('finds paths in prose, and nothing that only looks like one', () => {
  const text =
    '`src/x.ts:3`, `lib/pool.ts`, `application/json`, `/api/orders`, `src/**/*.ts`, `https://a.test/pool.ts`';
  expect(paths.citedIn(text)).toEqual(['src/x.ts:3', 'lib/pool.ts']);
});
