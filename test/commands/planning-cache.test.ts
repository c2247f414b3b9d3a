import { readdirSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { pattern } from '../e2e/shop.ts';
import { test } from '../support/world.ts';
import { cli, createShop, featureOf, gap, gaps, proposal, proposed } from './planning.ts';

/** Gives a function that runs the command, and says whether that stored a result under a new key. */
function keyWatcher({ world, claude }, command) {
  claude.handle((request) => (featureOf(request) ? gaps(gap()) : proposed(proposal())));
  const keys = () => readdirSync(world.cacheDir).filter((name) => name.endsWith('.json'));
  return async (flags = [], { repo = 'acme/shop', ...options } = {}) => {
    const before = keys().length;
    const { code, stderr } = await cli(world, [command, repo, ...flags], options);
    expect(code, stderr).toBe(0);
    return keys().length > before;
  };
}

describe.for(['propose', 'gap-analysis'])('the cache key of %s', (command) => {
  test('holds the repository, its head, the models and the patterns', async ({ world, github, claude }) => {
    const repo = createShop(github);
    repo.fork('other');
    world.write({ 'one/a.md': pattern('A'), 'two/b.md': pattern('B') });
    const isNew = keyWatcher({ world, claude }, command);
    for (const flags of [
      [],
      ...['claude', 'finder', 'structure'].flatMap((tier) => [
        [`--${tier}-model`, 'haiku'],
        [`--${tier}-effort`, 'medium'],
      ]),
      ['--no-repo-patterns'],
      ['--no-local-patterns'],
      ['--max-patterns', '1'],
      ['--patterns', 'one'],
      ['--patterns', 'one,two'],
      ['--patterns', 'two,one'],
    ]) {
      expect(await isNew(flags), flags.join(' ')).toBe(true);
    }
    world.write({ 'one/a.md': pattern('A', 'Edited.') });
    expect(await isNew(['--patterns', 'one'])).toBe(true);
    expect(await isNew([], { repo: 'other/shop' })).toBe(true);
    repo.commit('main', { 'new.txt': 'new\n' });
    expect(await isNew()).toBe(true);
  });

  test('leads to a hit that says what it saved', async ({ world, github, claude }) => {
    createShop(github);
    claude.handle((request) => (featureOf(request) ? gaps(gap()) : proposed(proposal())));
    const reportOf = async () => JSON.parse((await cli(world, [command, 'acme/shop', '--format', 'json'])).stdout);

    const [first, hit] = [await reportOf(), await reportOf()];

    expect(first.cost).toEqual({ spent_usd: first.usage.est_cost_usd, saved_usd: 0 });
    expect(hit.cost).toEqual({ spent_usd: 0, saved_usd: first.cost.spent_usd });
    expect((await cli(world, [command, 'acme/shop'])).stdout).toMatch(/Cost: .*reuse saved/);
  });

  test('holds neither the format, the issue flags nor the version', async ({ world, github, claude }) => {
    const cwd = await world.checkout(createShop(github));
    const isNew = keyWatcher({ world, claude }, command);
    expect(await isNew()).toBe(true);
    const calls = claude.requests.length;
    github.clearLog();

    expect(await isNew(['--format', 'json'])).toBe(false);
    expect(await isNew(['--no-issue-dedupe'])).toBe(false);
    expect(await isNew(['--create-issues', '--yes'])).toBe(false);
    expect(await isNew([], { version: '2.0.0' })).toBe(false);
    expect(await isNew(['--local'], { cwd })).toBe(false);
    expect(claude.requests).toHaveLength(calls);
    expect(github.requests({ kind: 'git-fetch' })).toEqual([]);
  });

  test('--no-cache and --cache-max-age ask again', async ({ world, github, claude }) => {
    createShop(github);
    const run = keyWatcher({ world, claude }, command);
    await run();
    const calls = claude.requests.length;
    await run(['--no-cache']);
    await run(['--cache-max-age', '1ms']);
    expect(claude.requests).toHaveLength(3 * calls);
  });
});

test('the key of propose holds the wiki commit, only with the wiki on', async ({ world, github, claude }) => {
  const repo = createShop(github);
  const isNew = keyWatcher({ world, claude }, 'propose');
  expect([await isNew(), await isNew(['--wiki'])]).toEqual([true, true]);
  github.clearLog();
  expect(await isNew(['--wiki'])).toBe(false);
  expect(github.requests({ kind: 'git-fetch' })).toEqual([]);
  repo.wiki.commit({ 'memory/new.md': '# New\n' });
  expect([await isNew(), await isNew(['--wiki'])]).toEqual([false, true]);
});

test('the key of gap-analysis holds --feature and --file', async ({ world, github, claude }) => {
  createShop(github);
  const isNew = keyWatcher({ world, claude }, 'gap-analysis');
  for (const flags of [[], ['--feature', 'SH-1'], ['--feature', 'SH-2'], ['--file', 'SH-2'], ['--file', 'SH-1-totals']])
    expect(await isNew(flags), flags.join(' ')).toBe(true);
  expect((await cli(world, ['gap-analysis', 'acme/shop', '--format', 'json'])).report.features).toHaveLength(2);
  expect(claude.sessions).toHaveLength(2);
});
