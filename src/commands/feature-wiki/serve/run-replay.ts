import { randomUUID } from 'node:crypto';
import { messageOf, UserError } from '../../../core/errors.ts';
import { itemName, repoName } from '../../../core/references.ts';
import type { Services } from '../../../pipeline/services.ts';
import { timeLimited } from '../../../system/time-limit.ts';
import { printText, pullRef } from '../context.ts';
import { signatureOf } from './access.ts';
import { WEBHOOK_PATH, webhookSecret } from './settings.ts';

const TIMEOUT_MS = 10_000;

interface Acknowledgement {
  job?: number;
  state?: string;
  ignored?: string;
  error?: string;
}

export async function runReplay(services: Services, written: string, server: string): Promise<void> {
  if (!/^https?:\/\//.test(server) || !URL.canParse(server))
    throw new UserError(`--url must be written like http://127.0.0.1:3000, not "${server}".`);
  const url = server.endsWith(WEBHOOK_PATH) ? server : server.replace(/\/?$/, WEBHOOK_PATH);
  const ref = await pullRef(services, written);
  const { number } = ref;
  const payload = { action: 'closed', number, pull_request: { number }, repository: { full_name: repoName(ref.repo) } };
  const response = await deliver(services, url, JSON.stringify(payload));
  const { job, state, ignored, error } = ((await response.json().catch(() => null)) ?? {}) as Acknowledgement;
  if (ignored) throw new UserError(`The server ignored the delivery: ${ignored}`);
  if (!job) throw new UserError(`${url} answered ${response.status}. ${error ?? 'Is it a feature wiki? Check --url.'}`);
  printText(services, `${response.status}: ${itemName(ref)} is job ${job} (${state})`);
}

function deliver({ env, signal }: Services, url: string, body: string): Promise<Response> {
  const secret = webhookSecret(env);
  const headers = {
    'content-type': 'application/json',
    'x-github-event': 'pull_request',
    'x-github-delivery': randomUUID(),
    ...(secret && { 'x-hub-signature-256': signatureOf(body, secret) }),
  };
  const limited = timeLimited(signal, TIMEOUT_MS);
  return fetch(url, { method: 'POST', headers, body, redirect: 'manual', signal: limited }).catch((error: Error) => {
    throw new UserError(
      `${url} did not answer (${messageOf(error.cause ?? error)}). Start \`feature-wiki serve\`, or pass --url.`,
    );
  });
}
