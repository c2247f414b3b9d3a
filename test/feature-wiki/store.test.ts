import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { writeDailyDigest } from '../../src/commands/feature-wiki/pages/daily-digest.ts';
import {
  entriesOf,
  parseFeaturePage,
  renderFeaturePage,
  withEntry,
} from '../../src/commands/feature-wiki/pages/feature-page.ts';
import { addToLedger } from '../../src/commands/feature-wiki/pages/ledger.ts';
import { searchPages } from '../../src/commands/feature-wiki/pages/search.ts';
import { Store } from '../../src/commands/feature-wiki/pages/store.ts';
import { test } from '../support/world.ts';
import { featurePage, filesOf } from './support.ts';

const context = { log: { ...console, debug: () => {} }, signal: new AbortController().signal };
const cite = (pull) => `([${pull}](https://example.com/))`;

test.for([
  'features/../../x',
  'features/A',
  'features/a/b',
  'notes/a',
  'digests/2026-02-30',
  'features/',
  '/etc/passwd',
])('%s is no page', async (id, { world }) => {
  const store = await Store.open(world.cwd, context);

  expect(() => store.page(id)).toThrow('is no page');
  await expect(store.turn(async (writes) => writes.set('index.md', 'x').set(`${id}.md`, 'x'))).rejects.toThrow(
    'has no place',
  );
  expect(filesOf(world.cwd)).toEqual({});
});

test('a symlink is neither read nor written through', async ({ world }) => {
  const outside = world.dir('outside');
  world.write({ secret: 'kept' }, outside);
  symlinkSync(join(outside, 'secret'), join(world.cwd, 'index.md'));
  symlinkSync(outside, join(world.cwd, 'digests'));
  const store = await Store.open(world.cwd, context);

  await expect(store.page('index')).rejects.toThrow('symbolic link');
  for (const path of ['index.md', 'digests/2026-01-01.md']) {
    await expect(store.turn(async (writes) => writes.set(path, 'x'))).rejects.toThrow('symbolic link');
  }
  expect(filesOf(outside)).toEqual({ secret: 'kept' });
});

test('a page reads the same however its lines end', async ({ world }) => {
  world.write({ 'features/a.md': '\uFEFF# A\r\n\rText.\r' });

  expect(await (await Store.open(world.cwd, context)).page('features/a')).toBe('# A\n\nText.\n');
});

test('writes that stopped halfway are finished when the store is next opened', async ({ world }) => {
  const obstacle = join(world.cwd, 'index.md');
  mkdirSync(obstacle);
  const store = await Store.open(world.cwd, context);
  await expect(
    store.turn(async (writes) => writes.set('features/a.md', 'A').set('index.md', 'I').set('features/b.md', 'B')),
  ).rejects.toThrow();
  expect(existsSync(join(world.cwd, 'features/b.md'))).toBe(false);
  rmSync(obstacle, { recursive: true });

  await Store.open(world.cwd, context);

  expect(filesOf(world.cwd)).toEqual({ 'features/a.md': 'A', 'features/b.md': 'B', 'index.md': 'I' });
});

test("a rewrite keeps people's sections and every line of the changelog, which stays newest first", () => {
  const changelog = 'Before 2025 see the old wiki.\n- 2026-03-01: Third\n  with a second line\n- 2026-01-01: First';
  const text = `---\nowner: billing\n---\n# Title\n\nOverview.\n\n## Runbook\n\n\`\`\`\n## Changelog\n\`\`\`\n\n## how it works\n\nOld.\n\n## Changelog\n\n${changelog}\n`;
  const page = parseFeaturePage('features/a', text);

  const rewritten = renderFeaturePage({
    ...page,
    howItWorks: 'New.',
    changelog: withEntry(page.changelog, { date: '2026-02-01', text: 'Second' }),
  });

  expect(rewritten).toBe(
    '---\nowner: billing\n---\n\n<!-- planwerk-agent:feature v1 -->\n\n# Title\n\nOverview.\n\n## How it works\n\nNew.\n\n## Runbook\n\n```\n## Changelog\n```\n\n' +
      `## Changelog\n\n${changelog.replace('- 2026-01-01', '- 2026-02-01: Second\n- 2026-01-01')}\n`,
  );
  expect(renderFeaturePage(parseFeaturePage('features/a', rewritten))).toBe(rewritten);
});

test.for([
  '## How it works\n\nOld.\n\n### Changelog',
  '# How it works\n\nOld.\n\n# Change log:',
  'How it works\n---\nOld.\n\nChangelog\n---------',
  '## How it works\n\nOld.\n\n**History**',
  '## How it works\n\n```\nnever closed\n\n## Changelog',
])('a rewrite keeps the entries below %j', (middle) => {
  const page = parseFeaturePage('features/a', `Title\n=====\n\nOverview.\n\n${middle}\n\n- 2026-01-01: First\n`);

  expect(renderFeaturePage({ ...page, howItWorks: 'New.' })).toBe(
    '<!-- planwerk-agent:feature v1 -->\n\n# Title\n\nOverview.\n\n## How it works\n\nNew.\n\n## Changelog\n\n- 2026-01-01: First\n',
  );
});

test.for([
  ['- **2026-01-01:** Made', ' '],
  ['*   2026-01-01 - Made', ' '],
  ['- [2026-01-01] Made', '\n  '],
])('%j is an entry, wherever its citation stands', ([start, gap]) => {
  const changelog = `${start}${gap}${cite('a/b#1')}. Reverted later.\n\nOlder ones are lost.`;

  expect(entriesOf({ changelog })).toEqual([
    { date: '2026-01-01', text: `Made ${cite('a/b#1')}. Reverted later.`, pull: 'a/b#1' },
  ]);
});

test('search stems, sees an edit in place, and rebuilds a damaged index', async ({ world }) => {
  world.write({
    'features/a.md': featurePage('Exports', 'It streams invoices.'),
    'digests/2026-01-01.md': '# Digest\n\nstreaming',
  });
  const store = await Store.open(world.cwd, context);
  const pages = async (text, digests) =>
    (await searchPages(store, { text, limit: 5, digests }, context)).hits.map(({ page }) => page).sort();

  expect(await pages('streamed')).toEqual(['features/a']);
  expect(await pages('streamed', true)).toEqual(['digests/2026-01-01', 'features/a']);
  world.write({ 'features/a.md': featurePage('Exports', 'It mails receipts.') });
  expect([await pages('streamed'), await pages('receipt')]).toEqual([[], ['features/a']]);
  world.write({ '.local/index.sqlite': 'not a database' });
  expect(await pages('receipt" OR (')).toEqual(['features/a']);
});

describe('the daily digest', () => {
  async function setUp(world, pages, ledger) {
    world.write(pages);
    const store = await Store.open(world.cwd, context);
    const record = (pull, merged_at, more) =>
      store.turn(async (writes) => {
        const [owner, name, number] = pull.split(/[/#]/);
        const entry = {
          pull,
          title: 'Bump',
          merged_at,
          ingested_at: merged_at,
          pages: ['x'],
          added: [],
          removed: [],
          ...more,
        };
        addToLedger(writes, { repo: { owner, name }, number }, entry);
      });
    for (const entry of ledger) await record(...entry);
    const digestAt = async (time, date) => {
      const [{ id }] = await writeDailyDigest(store, date, () => new Date(time));
      return store.page(id);
    };
    return { record, digestAt };
  }

  test('reports what was ingested since the last one, and what is dated today', async ({ world }) => {
    const entries = [
      `2026-05-01: After seven ${cite('a/b#3')}`,
      `2026-04-10: Backfilled ${cite('a/b#2')}`,
      '2026-05-03: By hand',
    ];
    const { record, digestAt } = await setUp(
      world,
      { 'features/a.md': featurePage('Export', 'Works.', ...entries.slice(1)) },
      [],
    );
    expect(await digestAt('2026-05-01T07:00:00Z')).toContain('A quiet day');
    world.write({ 'features/a.md': featurePage('Export', 'Works.', ...entries) });
    await record('a/b#3', '2026-05-01T15:00:00Z');
    await record('a/b#2', '2026-04-10T00:00:00Z', { ingested_at: '2026-05-01T16:00:00Z' });
    await record('a/b#4', '2026-05-01T17:00:00Z', { pages: [] });

    const second = await digestAt('2026-05-02T07:00:00Z');

    expect(second).toContain(
      `## [Export](../features/a.md)\n\n- ${entries[0]}\n- ${entries[1]}\n\n## Chores\n\n- a/b#4: Bump\n`,
    );
    expect((await digestAt('2026-05-02T09:00:00Z')).replaceAll('09:00', '07:00')).toBe(second);
    expect(await digestAt('2026-05-03T07:00:00Z')).toMatch(/a\.md\)\n\n- 2026-05-03: By hand\n$/);
    expect(await digestAt('2026-05-04T07:00:00Z')).toContain('A quiet day');
    expect(filesOf(world.cwd)['index.md']).toContain(
      '- [Export](features/a.md): Export serves customers. (2026-05-03)\n\n## Recent digests\n\n- [2026-05-04]',
    );
    await expect(digestAt('2026-05-04T07:00:00Z', '2026-05-05')).rejects.toThrow('has not begun');
  });

  test("an entry written by hand after its day's digest is in the next one, once", async ({ world }) => {
    const page = (...entries) => ({ 'features/a.md': featurePage('Export', 'Works.', ...entries) });
    const { digestAt } = await setUp(world, page('2026-05-01: Early'), []);
    await digestAt('2026-05-01T07:00:00Z');
    world.write(page('2026-05-02: Saturday', '2026-05-01: Late', '2026-05-01: Early'));

    expect(await digestAt('2026-05-04T07:00:00Z')).toMatch(/a\.md\)\n\n- 2026-05-02: Saturday\n- 2026-05-01: Late\n$/);
    expect(await digestAt('2026-05-05T07:00:00Z')).toContain('A quiet day');
  });

  test('flags pages that cite a file which a later merge removed, or that are 90 days old', async ({ world }) => {
    const page = (title, path, date, pull = 'a/b#1') => ({
      [`features/${title}.md`]: featurePage(title, `See \`${path}\`.`, `${date}: Made ${cite(pull)}`),
    });
    const pages = {
      ...page('gone', 'gone.ts:12', '2026-03-01'),
      ...page('restored', 'back.ts', '2026-03-01'),
      ...page('elsewhere', 'gone.ts', '2026-03-01', 'a/other#1'),
      ...page('aware', 'gone.ts', '2026-03-02', 'a/b#2'),
      ...page('old', 'kept.ts', '2026-01-01'),
      ...page('nearly', 'kept.ts', '2026-01-02'),
    };
    const { digestAt } = await setUp(world, pages, [
      ['a/b#2', '2026-03-02T00:00:00Z', { removed: ['gone.ts', 'back.ts'] }],
      ['a/b#3', '2026-03-03T00:00:00Z', { added: ['back.ts'] }],
    ]);

    expect((await digestAt('2026-04-01T07:00:00Z')).split('## Possibly stale\n\n')[1]).toBe(
      '- [gone](../features/gone.md) cites `gone.ts`, which a/b#2 removed\n- [old](../features/old.md) has not changed since 2026-01-01\n',
    );
  });
});
