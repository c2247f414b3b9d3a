import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { CASES } from '../../src/commands/feature-wiki/eval/cases.ts';
import { SEED, SEED_PAGE } from '../../src/commands/feature-wiki/eval/fixtures.ts';
import { test } from '../support/world.ts';
import { mapper, storeOf } from './support.ts';

const RESET = {
  page: 'features/password-reset',
  title: 'Password reset',
  overview: 'Resets a password.',
  how_it_works: 'See `src/accounts/reset.ts`.',
};
const TAX = { how_it_works: '`GET /invoices/export` has a VAT column.' };

/** What to write for the password, the tax and the linter pull request; undefined calls it a chore. */
const model = (reset, tax, bump) =>
  mapper(({ firstUserText }) => ({ 2: reset, 3: tax, 4: bump })[/shop#(\d)/.exec(firstUserText)[1]]);
const evaluate = (world, ...args) => world.run(['feature-wiki', 'eval', ...args]);

test('a model that maps well passes, within the cap, with no GitHub and outside the real store', async ({
  world,
  github,
  claude,
}) => {
  const load = { now: 0, most: 0 };
  claude.handle(async (request) => {
    load.most = Math.max(load.most, ++load.now);
    await new Promise((resolve) => setTimeout(resolve, 300));
    load.now--;
    return model(RESET, TAX)(request);
  });

  const { code, stdout } = await evaluate(world);

  expect(stdout).toBe(`${CASES.map(({ name }) => `pass ${name}\n`).join('')}5 of 5 cases hold.\n`);
  expect([code, load.most, github.requests(), existsSync(storeOf(world))]).toEqual([0, 2, [], false]);
  expect((await evaluate(world, '--list', 'ingest')).stdout.trim().split('\n')).toHaveLength(4);
});

test.for([
  [
    'ingest/new-feature',
    'puts it on the wrong page',
    model({}),
    ['exactly one page is added', 'it has every section', 'it is about passwords', 'the existing page is untouched'],
  ],
  [
    'ingest/update-existing',
    'duplicates the feature',
    model(RESET, RESET),
    ['no page is added', 'the page has the old entry', 'it describes the tax'],
  ],
  [
    'ingest/update-existing',
    'drops what was true',
    model(RESET, { how_it_works: 'VAT.' }),
    ['it still names the route'],
  ],
  ['ingest/chore', 'gives a bump a page', model(RESET, TAX, RESET), ['no page is added']],
  ['ingest/chore', 'logs a bump on a page', model(RESET, TAX, {}), ['the existing page is untouched']],
  ['digest/daily', 'calls both chores', model(), ['it cites the new feature', 'it cites the update']],
])('%s fails for a model that %s', async ([name, , handler, expectations], { world, claude }) => {
  claude.handle(handler);

  const { code, stdout } = await evaluate(world, name);

  expect(code).toBe(1);
  expect(stdout.match(/(?<=expected: ).*/g)).toEqual(expectations.map((start) => expect.stringContaining(start)));
});

// No model is ever asked about an unmerged pull request, so only the files can be made wrong.
test('ingest/unmerged fails when a page was added or changed', () => {
  const { gates } = CASES.find(({ name }) => name === 'ingest/unmerged');

  expect(Object.values(gates({ [SEED_PAGE]: `${SEED}More.`, 'features/reset.md': '# Reset' }))).toEqual([false, false]);
});
