import { expect } from 'vitest';
import { featurePage, storeOf } from '../feature-wiki/support.ts';
import { test } from '../support/world.ts';
import { record, succeed, timesBareNode } from './measure.ts';

test('searching a feature wiki of 5,000 pages', async ({ world }) => {
  const words = (n) => Array.from({ length: 200 }, (_, at) => `term${(n * 31 + at * at) % 9973}`).join(' ');
  const pages = Array.from({ length: 5000 }, (_, n) => [
    `features/f${n}.md`,
    featurePage(`Feature ${n}`, words(n), '2026-01-01: Made'),
  ]);
  world.write(Object.fromEntries(pages), storeOf(world));
  const search = () => succeed(world, ['feature-wiki', 'search', 'term42', 'term77']);

  expect((await search()).stdout.match(/^features\//gm)).toHaveLength(10);
  record('feature-wiki search, 5,000 pages', await timesBareNode(world, search), { atMost: 5, unit: '×' });
});
