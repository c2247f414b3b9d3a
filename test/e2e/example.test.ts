import { resolve } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/world.ts';
import { passOf, reviewer } from './shop.ts';

const START = [process.execPath, resolve('docs/example/run.js')];

test("without a model, in CI too, the wiki's rule finds the example's bug", async ({ world, claude }) => {
  const { code, stdout } = await world.spawn(START, { env: { ANTHROPIC_API_KEY: undefined, CI: 'true' } }).result;

  expect(code).toBe(0);
  expect(stdout).toContain('no model read the code');
  expect(stdout).toMatch(/### C-001: Raw SQL is for migrations only\n\n\*\*File\*\*: `src\/orders.js:9`/);
  expect(claude.requests).toEqual([]);
});

test('with a key Claude reads it, and a second run is free', async ({ world, claude }) => {
  claude.handle(reviewer());

  const first = await world.spawn(START).result;
  const second = await world.spawn(START).result;

  expect(first.stdout).toContain('with Claude:claude-opus-5-6');
  expect(claude.requests[0].firstUserText).toContain('Every order query is limited to one customer');
  expect(second.stdout).toContain('no model was called');
  expect(claude.requests.map(passOf)).toEqual(['primary']);
});
