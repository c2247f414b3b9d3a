import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { vi } from 'vitest';
import { storeOf } from '../support.ts';

export const SECRET = 'a-webhook-secret';
export const TOKEN = 'an-access-token-for-tests';
export const HOOK = '/webhooks/github';

export const tokenFileOf = (world) => join(storeOf(world), '.local/token');

export const closed = (number, repo = 'acme/shop') =>
  JSON.stringify({ action: 'closed', pull_request: { number, merged: true }, repository: { full_name: repo } });

export const signed = (body) => ({
  'x-github-event': 'pull_request',
  'x-hub-signature-256': `sha256=${createHmac('sha256', SECRET).update(body).digest('hex')}`,
});

/** With node:http, since fetch does not let a test set Host. A body makes it a POST. */
export async function call(url, { body, headers, agent = false } = {}) {
  const sent = request(url, { method: body === undefined ? 'GET' : 'POST', headers, agent });
  const [response] = await once(sent.end(body), 'response');
  const answer = await text(response);
  const json = response.headers['content-type']?.includes('json') ? JSON.parse(answer) : undefined;
  return { status: response.statusCode, headers: response.headers, json };
}

export async function serve(world, { args = [], env = {} } = {}) {
  const running = world.start(['feature-wiki', 'serve', '--port', '0', ...args], {
    env: { GITHUB_WEBHOOK_SECRET: SECRET, ...env },
  });
  await running.waitFor(/Listening on \S+\n/);
  if (!env.CODEBASE_WIKI_TOKEN) await running.waitFor(/Sign in at \S+\n/);
  const url = /http\S+/.exec(running.stdout)[0];
  const token = env.CODEBASE_WIKI_TOKEN ?? readFileSync(tokenFileOf(world), 'utf8').trim();
  const api = (path, body) => call(`${url}/api/${path}`, { body, headers: { authorization: `Bearer ${token}` } });
  const jobs = async () => (await api('jobs')).json;
  return {
    running,
    url,
    api,
    link: /Sign in at (\S+)/.exec(running.stderr)?.[1],
    jobs,
    deliver: (body, headers = signed(body)) => call(url + HOOK, { body, headers }),
    reaches: (subject, state) =>
      vi.waitUntil(async () => (await jobs()).jobs.find((job) => job.subject === subject && job.state === state), {
        timeout: 40_000,
        interval: 100,
      }),
  };
}
