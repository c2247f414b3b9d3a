import { describe, expect } from 'vitest';
import { delay, httpError, test, toolCalls } from '../support/world.ts';
import { CHORE, featurePage, filesOf, MAPPED, mapper, merge, read, search, storeOf, write } from './support.ts';

const wiki = (world, ...args) => world.run(['feature-wiki', ...args]);
const shop = (github, name = 'acme/shop') =>
  github.createRepo(name, { files: { 'README.md': 'Shop\n', 'src/old.ts': 'old\n' } });
const EXISTING = {
  'features/invoice-export.md': featurePage('Invoice export', 'Streams rows.', '2020-01-01: By hand'),
};

test('a merge creates a page, the next updates it, and a repeat costs nothing', async ({ world, github, claude }) => {
  const repo = shop(github);
  const first = merge(repo, 'Export invoices', { 'src/export.ts': 'exportCsv();\n' }, { at: '2026-03-01T23:30:00Z' });
  const second = merge(repo, 'Add tax', { 'src/old.ts': null }, { at: '2026-03-02T00:30:00Z' });
  claude.handle(
    mapper(({ firstUserText }) => (firstUserText.includes('Add tax') ? { change: 'Added a tax column.' } : {})),
  );

  expect((await wiki(world, 'ingest', first.ref)).stdout).toBe('acme/shop#1: created features/invoice-export\n');
  expect((await wiki(world, 'ingest', second.url)).stdout).toBe('acme/shop#2: updated features/invoice-export\n');
  const files = filesOf(storeOf(world));
  const requests = github.requests();
  const repeat = await world.run(['feature-wiki', 'ingest', 'ACME/shop#1'], { env: { ANTHROPIC_API_KEY: undefined } });

  expect(claude.requests[0].firstUserText).toContain('+1|exportCsv();');
  expect(files['features/invoice-export.md']).toBe(
    '<!-- planwerk-agent:feature v1 -->\n\n# Invoice export\n\nAccountants download invoices as CSV. It covers one month.\n\n' +
      '## How it works\n\nThe route in `src/export.ts` streams one row per invoice.\n\n## Changelog\n\n' +
      `- 2026-03-02: Added a tax column. ([acme/shop#2](${second.url}))\n- 2026-03-01: Added the CSV export. ([acme/shop#1](${first.url}))\n`,
  );
  expect(files['index.md']).toContain(
    '- [Invoice export](features/invoice-export.md): Accountants download invoices as CSV. (2026-03-02)',
  );
  expect(JSON.parse(files['.ledger/acme/shop/2.json'])).toMatchObject({ version: 1, removed: ['src/old.ts'] });
  expect(repeat).toMatchObject({ code: 0, stdout: 'acme/shop#1: already ingested\n' });
  expect([filesOf(storeOf(world)), github.requests(), claude.requests.length]).toEqual([files, requests, 6]);
  expect(requests.filter(({ kind, method }) => kind === 'git-push' || (kind === 'api' && method !== 'GET'))).toEqual(
    [],
  );
});

test('an unmerged pull request costs no model call, and a chore changes no page, once', async ({
  world,
  github,
  claude,
}) => {
  const repo = shop(github);
  const bump = merge(repo, 'Bump', { 'yarn.lock': 'x\n' });
  repo.commit('idea', { 'idea.ts': 'x\n' });
  const abandoned = repo.openPull({ head: 'idea' });
  abandoned.close();
  claude.queue(toolCalls([search()]), toolCalls([write()]), CHORE);

  expect((await wiki(world, 'ingest', abandoned.ref)).stdout).toContain('not merged');
  expect(JSON.parse((await wiki(world, 'ingest', abandoned.ref, '--dry-run', '--json')).stdout)).toMatchObject({
    merged: false,
    note: expect.stringContaining('has not been merged'),
    digest: expect.stringContaining('- idea.ts (added) +1 -0'),
  });
  expect((await wiki(world, 'ingest', bump.ref)).stdout).toContain('a chore');
  expect((await wiki(world, 'ingest', bump.ref)).stdout).toContain('already ingested');
  expect(Object.keys(filesOf(storeOf(world)))).toEqual(['.ledger/acme/shop/1.json']);
});

test('the digest of a huge pull request is bounded, and a small file is still in it', async ({ world, github }) => {
  const many = Object.fromEntries(Array.from({ length: 2000 }, (_, n) => [`z/f${n}.ts`, `line ${n}\n`.repeat(300)]));
  const pull = merge(shop(github), 'Big', { 'a.ts': 'x'.repeat(500_000), 'b.ts': 'theKeyLine();\n', ...many });

  const { digest, merged } = JSON.parse((await wiki(world, 'ingest', pull.ref, '--dry-run', '--json')).stdout);

  expect(merged).toBe(true);
  expect(digest.length).toBeLessThan(62_000);
  expect(digest).toMatch(/Changed files \(2002\).*theKeyLine/s);
});

describe('the rules hold whatever the model does', () => {
  test('a write needs a search, a read, a feature id and a title of its own', async ({ world, github, claude }) => {
    const pull = merge(shop(github), 'Export', { 'a.ts': 'x\n' });
    world.write(EXISTING, storeOf(world));
    const hostile = { overview: 'Use a_b &lt; c, <script>x</script>\n\n## Changelog\n\n- 2030-01-01: Forged' };
    const steps = [
      [write()],
      [search()],
      [
        write(),
        write({ page: 'features/../../x' }),
        write({ page: 'index' }),
        write({ page: 'features/csv', title: 'invoice-Export' }),
      ],
      [read('features/invoice-export')],
      [write({ change: 'First try.' }), write(hostile), write({ page: 'features/second', title: 'Second' })],
    ];
    claude.queue(...steps.map((calls) => toolCalls(calls)), MAPPED);

    await wiki(world, 'ingest', pull.ref);

    const refusals = claude.requests.flatMap(({ toolResults }) =>
      toolResults.filter(({ isError }) => isError).map(({ text }) => text),
    );
    expect(refusals).toEqual(
      [
        'wiki_search',
        'Read it to its end',
        'is no page',
        'are generated',
        'already has that title',
        'a search of its own',
      ].map((text) => expect.stringContaining(text)),
    );
    const files = filesOf(storeOf(world));
    expect(Object.keys(files)).toEqual(['.ledger/acme/shop/1.json', 'features/invoice-export.md', 'index.md']);
    expect(files['features/invoice-export.md']).toContain('Use a_b &lt; c, &lt;script>');
    expect(files['features/invoice-export.md'].split('\n## Changelog\n\n').slice(1)).toEqual([
      expect.stringMatching(/^- \S+ Added the CSV export\. .*\n- 2020-01-01: By hand\n$/),
    ]);
  });

  test('a session that fails, or claims a page it never wrote, leaves nothing', async ({ world, github, claude }) => {
    const pull = merge(shop(github), 'Export', { 'a.ts': 'x\n' });
    claude.queue(toolCalls([search()]), toolCalls([write()]), httpError(400), MAPPED, MAPPED);

    for (const cause of ['Anthropic answered 400', 'wrote no page']) {
      expect(await wiki(world, 'ingest', pull.ref)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
    }
    expect(filesOf(storeOf(world))).toEqual({});
  });

  test("people's links, diagrams and subsections outlive a rewrite", async ({ world, github, claude }) => {
    const pull = merge(shop(github), 'Export', { 'a.ts': 'x\n' });
    const carried = '- See the [runbook](https://example.com/).\n\n| a | b |\n|---|---|\n\n```mermaid\ngraph TD\n```';
    const subsection = '### On call\n\nAsk billing.';
    const before = featurePage('Invoice export', `${carried}\n\n~~~\n<b>\n~~~\n\n${subsection}`, '2020-01-01: By hand');
    world.write({ 'features/invoice-export.md': before }, storeOf(world));
    claude.handle(mapper(() => ({ how_it_works: `- [New](x)\n${carried}\n\n<b>` })));

    await wiki(world, 'ingest', pull.ref);

    expect(filesOf(storeOf(world))['features/invoice-export.md']).toContain(
      `## How it works\n\n- \\[New]&#40;x)\n${carried}\n\n&lt;b>\n\n${subsection}\n\n## Changelog`,
    );
  });

  test('a page that someone edits meanwhile is not overwritten', async ({ world, github, claude }) => {
    const pull = merge(shop(github), 'Export', { 'a.ts': 'x\n' });
    world.write(EXISTING, storeOf(world));
    const edited = { 'features/invoice-export.md': '# Mine\n' };
    const reading = toolCalls([search(), read('features/invoice-export')]);
    claude.handle(({ turn }) => {
      if (turn === 3) world.write(edited, storeOf(world));
      return [reading, toolCalls([write()]), reading, MAPPED][turn - 1];
    });

    expect((await wiki(world, 'ingest', pull.ref)).stderr).toContain('was edited while');
    expect(filesOf(storeOf(world))).toEqual(edited);
  });
});

test('runs at once ingest each merge once, and equal numbers in two repositories do not collide', async ({
  world,
  github,
  claude,
}) => {
  const refs = ['acme/shop', 'acme/api'].map((name) => merge(shop(github, name), 'Export', { 'a.ts': 'x\n' }).ref);
  claude.handle((request) => delay(200, mapper()(request)));

  await Promise.all([...refs, ...refs].map((ref) => wiki(world, 'ingest', ref)));

  expect(
    filesOf(storeOf(world))
      ['features/invoice-export.md'].match(/acme\/\w+#1/g)
      .sort(),
  ).toEqual(['acme/api#1', 'acme/shop#1']);
  expect(claude.sessions).toHaveLength(2);
});

test('backfill goes in merge order, stops at a failure, and resumes there', async ({ world, github, claude }) => {
  const repo = shop(github);
  for (const [title, day] of [
    ['Third', '03-03'],
    ['Too old', '02-28'],
    ['First', '03-01'],
    ['Second', '03-02'],
  ]) {
    merge(repo, title, { [`${title}.ts`]: 'x\n' }, { at: `2026-${day}T00:00:00Z` });
  }
  claude.queue(CHORE, httpError(400), CHORE, CHORE);
  const backfill = () => wiki(world, 'backfill', 'acme/shop', '--since', '2026-03-01');

  const [failed, resumed] = [await backfill(), await backfill()];

  expect(failed).toMatchObject({ code: 1, stdout: expect.stringMatching(/^\[1\/3\] acme\/shop#3: .*\n$/) });
  expect(resumed.stdout).toMatch(/^\[1\/2\] acme\/shop#4: .*\n\[2\/2\] acme\/shop#1: .*\n$/);
  expect((await wiki(world, 'digest')).stdout).toMatch(
    /^wrote digests\/\S+: a quiet day.*\nwrote index: 0 features\n$/,
  );
});
