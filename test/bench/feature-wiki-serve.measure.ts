import { existsSync, readFileSync } from 'node:fs';
import { Agent } from 'node:http';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { call, closed, HOOK, serve, signed } from '../feature-wiki/serve/support.ts';
import { filesOf, mapper, storeOf } from '../feature-wiki/support.ts';
import { test } from '../support/world.ts';
import { record } from './measure.ts';

const DELIVERIES = Number(process.env.PLANWERK_BENCH_DELIVERIES ?? 1000);
const SENDERS = 50;
const MERGES = Math.ceil((DELIVERIES * 2) / 3);
const BARE = `require('http').createServer((q, r) => q.resume().on('end', () => r.writeHead(202).end()))
  .listen(0, '127.0.0.1', function () { console.log('http://127.0.0.1:' + this.address().port) })`;
// Every third delivery repeats an earlier one.
const NUMBERS = Array.from({ length: DELIVERIES }, (_, n) => Math.ceil(n % 3 === 2 ? n / 3 : ((n + 1) * 2) / 3));

/** Sends the load, with a kill -9 and a new server midway. What was not acknowledged is not sent again. */
async function load(start) {
  const times = [];
  const acknowledged = new Set();
  const pending = [...NUMBERS];
  const send = async ({ url, running }, afterAck) => {
    const agent = new Agent({ keepAlive: true });
    const sender = async () => {
      while (pending.length > 0 && !running.child.killed) {
        const number = pending.shift();
        // As large as GitHub's own.
        const body = closed(number).padEnd(25_000);
        const headers = signed(body);
        const began = performance.now();
        const response = await call(url + HOOK, { body, headers, agent }).catch((error) => {
          if (!running.child.killed) throw error;
        });
        if (!response) return;
        expect(response.status).toBe(202);
        times.push(performance.now() - began);
        acknowledged.add(number);
        afterAck?.();
      }
    };
    await Promise.all(Array.from({ length: SENDERS }, sender));
  };
  const first = await start();
  await send(first, () => times.length === Math.floor(DELIVERIES / 2) && first.running.kill('SIGKILL'));
  await first.running.result;
  const server = await start();
  await send(server);
  return { server, acknowledged, p99: times.sort((a, b) => a - b)[Math.floor(times.length * 0.99)] };
}

test('webhooks under load, with kill -9 midway', async ({ world, github, claude }) => {
  const repo = github.createRepo('acme/shop', { files: { 'a.ts': 'one\n' } });
  const mergeSha = repo.commit('work', { 'a.ts': 'two\n' });
  for (let n = 1; n <= MERGES; n++) {
    Object.assign(repo.openPull({ head: 'work' }), { closedAt: '2026-03-01T00:00:00Z', mergeSha });
  }
  claude.handle(
    mapper(({ firstUserText }) => {
      const area = /shop#(\d+)/.exec(firstUserText)[1] % 20;
      return { page: `features/area-${area}`, title: `Area ${area}` };
    }),
  );
  const startBare = async () => {
    const running = world.spawn([process.execPath, '-e', BARE]);
    await running.waitFor('\n');
    return { running, url: running.stdout.trim() };
  };
  // The first load warms the senders up.
  await load(startBare);
  const bare = await load(startBare);
  const { server, acknowledged, p99 } = await load(() => serve(world));
  record('p99 acknowledgement over a bare server', p99 / bare.p99, { atMost: 3, unit: '×' });

  const drained = async () => Object.keys((await server.jobs()).counts).join() === 'done';
  await vi.waitUntil(drained, { timeout: 800_000, interval: 1000 });
  const page = Object.values(filesOf(join(storeOf(world), 'features'))).join('');
  const wrong = [...acknowledged].filter((number) => page.split(`[acme/shop#${number}]`).length !== 2);
  record(`of ${acknowledged.size} acknowledged merges, not ingested exactly once`, wrong.length, { atMost: 0 });
  const extra = claude.sessions.length - (await server.jobs()).counts.done;
  record('model sessions beyond one a merge (the kill may cut one short)', extra, { atMost: 1 });
  const status = join('/proc', String(server.running.child.pid), 'status');
  if (!existsSync(status)) return console.log('skipped peak memory: it is read from /proc');
  const megabytes = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(status, 'utf8'))[1]) / 1024;
  record('peak memory', megabytes, { atMost: 250, unit: ' MB' });
});
