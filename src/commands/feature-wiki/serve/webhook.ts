import type { IncomingMessage } from 'node:http';
import { type ItemRef, itemName, repoFromName, repoName } from '../../../core/references.ts';
import { isAllowed } from '../context.ts';
import { findInLedger } from '../pages/ledger.ts';
import type { Store } from '../pages/store.ts';
import { refuseOtherSites, requireLoopbackName, sameSecret, signatureOf } from './access.ts';
import { HttpError, json, parseObject, type Reply, readBody } from './http.ts';
import type { Queue } from './queue.ts';
import type { ServerSettings } from './settings.ts';

const MAX_BODY_BYTES = 25 * 1024 * 1024;

interface Payload {
  action: unknown;
  repository: { full_name?: unknown } | null;
  pull_request: { number?: unknown } | null;
}

/** Takes only the pull request's name from a delivery. Whether it merged is for the API to say. */
export async function receiveDelivery(
  request: IncomingMessage,
  settings: ServerSettings,
  queue: Queue,
  store: Store,
): Promise<Reply> {
  const body = (await verifiedBody(request, settings.secret)).toString();
  const event = request.headers['x-github-event'];
  if (!event) throw new HttpError(400, 'The X-GitHub-Event header is missing.');
  if (event !== 'pull_request') return ignored('Only pull_request events are read.');
  // By the body, since curl labels JSON as a form unless it is told otherwise.
  const payload = parseObject<Payload>(
    body.startsWith('payload=') ? (new URLSearchParams(body).get('payload') ?? '') : body,
  );
  if (payload.action !== 'closed') return ignored('Only closed pull requests are read.');
  const ref = pullOf(payload);
  if (!isAllowed(ref.repo, settings.repos)) return ignored(`${repoName(ref.repo)} is not in CODEBASE_WIKI_REPOS.`);
  const subject = itemName(ref);
  const { id, state } = await queue.add({ key: subject.toLowerCase(), kind: 'ingest', subject });
  if (state !== 'done' || (await findInLedger(store, ref))) return json({ job: id, state }, 202);
  // Someone took it out of the ledger, to have it read again.
  queue.redo(id);
  return json({ job: id, state: 'queued' }, 202);
}

async function verifiedBody(request: IncomingMessage, secret: string | undefined): Promise<Buffer> {
  const { headers } = request;
  refuseOtherSites(headers);
  if (!secret) requireLoopbackName(headers, 'GITHUB_WEBHOOK_SECRET');
  const body = await readBody(request, MAX_BODY_BYTES);
  if (!secret || sameSecret(String(headers['x-hub-signature-256']), signatureOf(body, secret))) return body;
  throw new HttpError(401, "X-Hub-Signature-256 is missing, or was not made with the server's GITHUB_WEBHOOK_SECRET.");
}

function pullOf({ repository, pull_request }: Partial<Payload>): ItemRef {
  const name = repository?.full_name;
  const repo = typeof name === 'string' && name.length <= 200 && repoFromName(name);
  const number = pull_request?.number;
  if (repo && typeof number === 'number' && /^[1-9]\d{0,8}$/.test(String(number))) return { repo, number };
  throw new HttpError(400, 'The delivery needs repository.full_name and pull_request.number.');
}

function ignored(reason: string): Reply {
  return json({ ignored: reason }, 202);
}
