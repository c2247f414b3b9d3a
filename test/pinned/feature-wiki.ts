// Scenarios for the feature wiki.
import { expect, vi } from 'vitest';
import { call, closed, HOOK, SECRET, signed, TOKEN } from '../feature-wiki/serve/support.ts';
import { answer, httpError, toolCalls } from '../support/world.ts';
import type { Scenario } from './scenario.ts';
import { createShop, openPull } from './shop.ts';

const PAGE = {
  page: 'features/order-look-up',
  title: 'Order look-up',
  overview: 'Support finds an order by its id.',
  how_it_works: 'The query in `src/orders.ts` is plain SQL.',
  change: 'Skipped the builder.',
};
const MAPPED = answer({ reason: 'A feature.', outcome: 'mapped' });
const MAPPING = [
  toolCalls([{ name: 'wiki_search', input: { query: 'order' } }]),
  toolCalls([{ name: 'wiki_write', input: PAGE }]),
  MAPPED,
];
const cites = (quote) => answer({ citations: [{ page: PAGE.page, quote }], answer: 'With SQL.', basis: 'wiki' });

export const FEATURE_WIKI: Record<string, Scenario> = {
  'feature-wiki'(world, { cli, model }) {
    openPull(createShop(world)).merge('squash');
    return {
      async run() {
        model({ ingest: [MAPPED, ...MAPPING], answer: [cites('uses the builder'), cites('is plain SQL')] });
        await cli('feature-wiki ingest acme/shop#1');
        await cli('feature-wiki digest --date 2026-01-01');
        await cli('feature-wiki chat', { input: 'How are orders found?\n' });
      },
      async reopen() {
        expect(await cli('feature-wiki ingest acme/shop#1')).toContain('already');
        expect(await cli('feature-wiki search order')).toContain(PAGE.page);
        expect(await cli('feature-wiki search --digests builder')).toContain('digests/2026-01-01');
        const [id] = /[0-9a-f]{8}/.exec(await cli('feature-wiki chat --list'));
        model({ answer: cites('is plain SQL') });
        await cli(`feature-wiki chat --resume ${id}`, { input: 'And then?\n' });
        expect(world.claude.requests[0].raw).toMatch(/How are orders found\?.*With SQL\./);
      },
    };
  },

  'feature-wiki-queue'(world, { model, bin }) {
    const pull = openPull(createShop(world));
    pull.merge('squash');
    const body = closed(pull.number);
    return {
      async run() {
        model({ ingest: httpError(401) });
        const { running, deliver, firstJob } = await serve(world, bin);
        await deliver(body);
        await firstJob('paused');
        running.kill('SIGTERM');
        await running.result;
      },
      async reopen() {
        model({ ingest: MAPPING });
        const { deliver, firstJob } = await serve(world);
        expect(await firstJob('done')).toMatchObject({ id: 1, subject: pull.ref, pages: [PAGE.page] });
        expect((await deliver(body)).json).toMatchObject({ job: 1 });
      },
    };
  },
};

/** With a token of our own, which every release takes. */
async function serve(world, bin?: string) {
  const env = { GITHUB_WEBHOOK_SECRET: SECRET, CODEBASE_WIKI_TOKEN: TOKEN };
  const running = world.start(['feature-wiki', 'serve', '--port', '0'], { env, bin });
  await running.waitFor(/Listening on \S+\n/);
  const [url] = /http\S+/.exec(running.stdout);
  const jobs = async () => (await call(`${url}/api/jobs`, { headers: { authorization: `Bearer ${TOKEN}` } })).json.jobs;
  return {
    running,
    deliver: (body) => call(url + HOOK, { body, headers: signed(body) }),
    firstJob: (state) =>
      vi.waitUntil(async () => (await jobs()).find((job) => job.id === 1 && job.state === state), {
        timeout: 40_000,
        interval: 100,
      }),
  };
}
