import { existsSync, readFileSync, statSync } from 'node:fs';
import { expect, vi } from 'vitest';
import { httpError, stall, test } from '../../support/world.ts';
import { featurePage, filesOf, mapper, merge, storeOf } from '../support.ts';
import { call, closed, HOOK, SECRET, serve, signed, TOKEN, tokenFileOf } from './support.ts';

const DIGEST = '/codebase-wiki/v1/dev/schedules/daily-digest';
const shop = (github) => github.createRepo('acme/shop', { files: { 'a.ts': 'one\n' } });

test('a merge is ingested once, through kill -9, by a second server', async ({ world, github, claude }) => {
  const pull = merge(shop(github), 'Export', { 'src/export.ts': 'x\n' });
  claude.queue(stall());
  claude.handle(mapper());
  const first = await serve(world);
  const body = closed(pull.number);
  const acks = await Promise.all([body, body, `payload=${encodeURIComponent(body)}`].map((b) => first.deliver(b)));
  expect(acks.map(({ status, json }) => [status, json.job])).toEqual(Array(3).fill([202, 1]));
  await vi.waitUntil(() => claude.requests.length > 0, 30_000);
  const second = await serve(world, { args: ['--dev'] });
  await second.running.waitFor('Another server');

  first.running.kill('SIGKILL');

  const job = await second.reaches(pull.ref, 'done');
  expect(job).toMatchObject({ attempts: 2, pages: ['features/invoice-export'] });
  expect(job.calls.map(({ summary }) => summary)).toContain('wiki_search invoice');
  const replay = ['feature-wiki', 'replay', pull.ref, '--url', second.url];
  expect((await world.run(replay, { env: { GITHUB_WEBHOOK_SECRET: SECRET } })).stdout).toContain('job 1 (done)');
  expect((await world.run(replay)).stderr).toContain('answered 401');
  expect((await call(second.url + DIGEST, { body: '' })).status).toBe(202);
  const today = new Date().toISOString().slice(0, 10);
  await second.reaches(today, 'done');
  expect(filesOf(storeOf(world))[`digests/${today}.md`]).toContain(pull.ref);
  second.running.kill('SIGTERM');
  expect((await second.running.result).code).toBe(0);
});

test('the API decides what merged, and a rejected key pauses the queue', async ({ world, github, claude }) => {
  const repo = shop(github);
  repo.commit('late', { 'b.ts': 'x\n' });
  const late = repo.openPull({ head: 'late', title: 'Late' });
  const next = merge(repo, 'Next', { 'c.ts': 'x\n' });
  const server = await serve(world);
  await server.deliver(closed(late.number));
  await server.reaches(late.ref, 'skipped');
  expect(claude.requests).toEqual([]);

  late.merge('squash');
  claude.queue(httpError(401));
  claude.handle(mapper(() => undefined));
  for (const { number } of [late, next]) await server.deliver(closed(number));
  const paused = await server.reaches(late.ref, 'paused');
  expect((await server.jobs()).counts).toEqual({ paused: 1, queued: 1 });
  expect((await call(`${server.url}/health`)).json).toEqual({ status: 'paused' });
  await server.api(`jobs/${paused.id}/retry`, '');
  await server.reaches(next.ref, 'done');
  expect((await server.jobs()).counts).toEqual({ done: 2 });
});

test('a spent --max-cost pauses, and a stop mid-job exits 0 and keeps the job', async ({ world, github, claude }) => {
  const pull = merge(shop(github), 'Export', { 'b.ts': 'x\n' });
  const poor = await serve(world, { args: ['--max-cost', '0.0001'] });
  await poor.deliver(closed(pull.number));
  expect((await poor.reaches(pull.ref, 'paused')).note).toContain('--max-cost');
  poor.running.kill('SIGINT');
  await poor.running.result;
  claude.queue(stall());
  const busy = await serve(world);
  await vi.waitUntil(() => claude.requests.length > 0, 30_000);
  busy.running.kill('SIGTERM');
  expect((await busy.running.result).code).toBe(0);
  expect((await world.run(['feature-wiki', 'validate'])).stdout).toContain('queue: 1 queued');
});

test('bad deliveries and other sites are refused', async ({ world }) => {
  const { url, api, deliver, jobs } = await serve(world, { env: { CODEBASE_WIKI_REPOS: 'acme/shop' } });
  const status = async (path, options) => (await call(url + path, options)).status;
  const body = closed(1);
  expect((await deliver(body, signed(`${body} `))).status).toBe(401);
  expect((await deliver(body, { 'x-github-event': 'pull_request' })).status).toBe(401);
  for (const bad of ['{', 'null', closed(-1), closed(1, '../..')]) expect((await deliver(bad)).status).toBe(400);
  for (const other of [closed(1, 'acme/other'), Buffer.from('{"action":"opened","x":"\xff"}', 'latin1')])
    expect((await deliver(other)).json).toHaveProperty('ignored');
  expect((await deliver('{}', { ...signed('{}'), 'x-github-event': 'ping' })).status).toBe(202);
  expect((await deliver('', { 'content-length': 26 << 20 })).status).toBe(413);
  const chunked = { 'transfer-encoding': 'chunked', connection: 'keep-alive' };
  expect((await deliver(Buffer.alloc(26 << 20), chunked)).status).toBe(413);
  for (const headers of [{ origin: 'http://a.test' }, { 'sec-fetch-site': 'same-site' }, { host: 'a.test' }])
    expect(await status('/api/jobs', { headers })).toBe(403);
  expect((await api('pages/features/..%2f..%2fx')).status).toBe(404);
  expect(await status(DIGEST, { body: '' })).toBe(404);
  expect((await jobs()).jobs).toEqual([]);
  const taken = await world.run(['feature-wiki', 'serve', '--port', new URL(url).port]);
  expect([taken.code, taken.stderr]).toEqual([1, expect.stringContaining('is in use')]);
});

test('the token guards the API, and Host guards an unsigned webhook', async ({ world }) => {
  const open = await world.run(['feature-wiki', 'serve', '--host', '0.0.0.0', '--port', '0']);
  expect([open.code, open.stderr]).toEqual([1, expect.stringContaining('SECRET and CODEBASE_WIKI_TOKEN')]);
  const { url } = await serve(world, { env: { CODEBASE_WIKI_TOKEN: TOKEN, GITHUB_WEBHOOK_SECRET: undefined } });
  const withToken = async (token) =>
    (await call(`${url}/api/jobs`, { headers: { authorization: `Bearer ${token}`, host: 'wiki.test' } })).status;
  expect([await withToken(''), await withToken(`${TOKEN}x`), await withToken(TOKEN)]).toEqual([401, 401, 200]);
  const ping = async (headers) =>
    (await call(url + HOOK, { body: '{}', headers: { 'x-github-event': 'ping', ...headers } })).status;
  expect([await ping(), await ping({ host: 'a.test' }), await ping({ origin: 'null' })]).toEqual([202, 403, 403]);
});

test('without a configured token the server makes one, which only its user can read', async ({ world }) => {
  world.write({ 'features/a.md': featurePage('A', 'So.') }, storeOf(world));
  const first = await serve(world);
  const status = async (path, body) => (await call(`${first.url}/api/${path}`, { body })).status;

  for (const path of ['pages', 'pages/features/a', 'search?q=so', 'jobs']) expect(await status(path)).toBe(401);
  expect(await status('ask', '{"question": "How?"}')).toBe(401);
  expect((await first.api('pages')).json.features).toEqual(['features/a']);
  expect(statSync(tokenFileOf(world)).mode & 0o077).toBe(0);
  first.running.kill('SIGTERM');
  await first.running.result;
  expect(new URL((await serve(world)).link).hash).toBe(new URL(first.link).hash);
});

test('a configured token guards the digest trigger too, and is never printed', async ({ world }) => {
  const { url, running } = await serve(world, { args: ['--dev'], env: { CODEBASE_WIKI_TOKEN: TOKEN } });
  expect((await call(url + DIGEST, { body: '' })).status).toBe(401);
  expect(running.stdout + running.stderr).not.toContain(TOKEN);
});

test('info shows the set-up, and validate names each fault', async ({ world }) => {
  const info = JSON.parse((await world.run(['feature-wiki', 'info', '--json'])).stdout);
  expect(info.tools.map(({ name }) => name)).toEqual(['ingest_pr', 'wiki_read', 'wiki_search', 'wiki_write']);
  expect(info.skills[0].instructions).toContain('wiki_search');
  world.write({ 'features/a.md': featurePage('A', 'So.'), 'features/My Page.md': '' }, storeOf(world));
  const { code, stdout } = await world.run(['feature-wiki', 'validate']);
  expect(code).toBe(1);
  expect(stdout).toMatch(/My Page.md is not a page.*features\/a has no dated changelog entry/s);
});

test.skipIf(!existsSync('/dev/full'))('output that cannot be written is one line and exit 1', async ({ world }) => {
  const command = [process.execPath, `${process.cwd()}/bin/planwerk-agent.cjs`, 'feature-wiki', 'info'];
  const { code, stderr } = await world.spawn(['/bin/sh', '-c', '"$@" >/dev/full', 'sh', ...command]).result;
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^error: Could not write the output: ENOSPC.*\n$/)]);
});

const SAMPLES = '../shared/data/webhooks';

test.skipIf(!existsSync(SAMPLES))("GitHub's own payloads are read", async ({ world }) => {
  const server = await serve(world);
  const deliver = async (name, event = 'pull_request') => {
    const body = readFileSync(`${SAMPLES}/${name}.json`, 'utf8');
    return (await server.deliver(body, { ...signed(body), 'x-github-event': event })).json;
  };

  expect(await deliver('ping', 'ping')).toHaveProperty('ignored');
  expect(await deliver('pull_request.opened-null-body')).toHaveProperty('ignored');
  expect(await deliver('pull_request.closed')).toEqual({ job: 1, state: 'queued' });
});
