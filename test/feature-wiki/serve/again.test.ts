import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { test, withUsage } from '../../support/world.ts';
import { CHORE, merge, storeOf } from '../support.ts';
import { closed, serve } from './support.ts';

test('a pull request is read again once it has left the ledger', async ({ world, github, claude }) => {
  const pull = merge(github.createRepo('acme/shop', { files: { a: '' } }), 'Bump', { a: 'x' });
  claude.handle(() => CHORE);
  const server = await serve(world);
  await server.deliver(closed(1));
  await server.reaches(pull.ref, 'done');
  expect((await server.deliver(closed(1))).json.state).toBe('done');

  rmSync(join(storeOf(world), '.ledger'), { recursive: true });
  expect((await server.deliver(closed(1))).json.state).toBe('queued');
  await server.reaches(pull.ref, 'done');
  await world.run(['feature-wiki', 'ingest', '--again', pull.ref]);
  expect(claude.requests).toHaveLength(3);
});

test('a merge into a side branch counts only when it is named', async ({ world, github, claude }) => {
  const repo = github.createRepo('acme/shop', { files: { a: '' } });
  repo.commit('side', { b: 'x' });
  repo.commit('work', { c: 'x' }, { from: 'side' });
  repo.openPull({ head: 'work', base: 'side' }).merge('squash');
  claude.handle(() => CHORE);
  const ingest = async (env) => (await world.run(['feature-wiki', 'ingest', 'acme/shop#1'], { env })).stdout;

  expect(await ingest({})).toContain('merged into side');
  expect(await ingest({ CODEBASE_WIKI_BRANCHES: 'main, side' })).toContain('a chore');
});

test("a restart does not renew the day's limit", async ({ world, github, claude }) => {
  const repo = github.createRepo('acme/shop', { files: { a: '' } });
  for (const text of ['1', '2']) merge(repo, 'Bump', { a: text });
  claude.handle(() => withUsage({ input_tokens: 1_000_000, output_tokens: 1 }, CHORE));
  const first = await serve(world, { args: ['--max-cost', '4'] });
  await first.deliver(closed(1));
  await first.reaches('acme/shop#1', 'done');
  first.running.kill('SIGTERM');
  await first.running.result;

  const second = await serve(world, { args: ['--max-cost', '4'] });
  await second.deliver(closed(2));

  await vi.waitUntil(async () => (await second.api('status')).json.paused?.includes('--max-cost'), { timeout: 30_000 });
  expect(claude.requests).toHaveLength(1);
});
