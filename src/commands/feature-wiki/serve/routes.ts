import { readdirSync, readFileSync } from 'node:fs';
import type { IncomingMessage, RequestListener } from 'node:http';
import { extname, join } from 'node:path';
import { SessionError } from '../../../claude/errors.ts';
import { messageOf, UserError } from '../../../core/errors.ts';
import type { WikiContext } from '../context.ts';
import { type AccessToken, requireAccess } from './access.ts';
import { Api } from './api.ts';
import { HttpError, json, type Reply, send } from './http.ts';
import type { Queue } from './queue.ts';
import { DEV_DIGEST_PATH, type ServerSettings, WEBHOOK_PATH } from './settings.ts';
import { receiveDelivery } from './webhook.ts';

const TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.css': 'text/css',
  '.js': 'text/javascript',
  '.svg': 'image/svg+xml',
};

interface Route {
  method: 'GET' | 'POST';
  path: string | RegExp;
  /** Needs no access token: it shows nothing of the wiki, or checks its callers itself. */
  open?: boolean;
  /** Shows nothing and spends nothing, so it needs only a token that was configured. */
  local?: boolean;
  answer(call: { request: IncomingMessage; query: URLSearchParams; id: string }): Reply | Promise<Reply>;
}

export function createListener(
  context: WikiContext,
  queue: Queue,
  settings: ServerSettings,
  token: AccessToken,
  dev: boolean,
): RequestListener {
  const api = new Api(context, queue);
  const routes: Route[] = [
    {
      method: 'POST',
      path: WEBHOOK_PATH,
      open: true,
      answer: (c) => receiveDelivery(c.request, settings, queue, context.store),
    },
    { method: 'GET', path: '/health', open: true, answer: () => json({ status: statusOf(queue) }) },
    { method: 'GET', path: '/api/status', answer: () => api.status() },
    { method: 'GET', path: '/api/pages', answer: () => api.pages() },
    { method: 'GET', path: /^\/api\/pages\/(.+)$/, answer: ({ id }) => api.page(id) },
    { method: 'GET', path: '/api/search', answer: ({ query }) => api.search(query) },
    { method: 'POST', path: '/api/ask', answer: ({ request }) => api.ask(request) },
    { method: 'GET', path: /^\/api\/conversations\/(\w+)$/, answer: ({ id }) => api.conversation(id) },
    { method: 'GET', path: '/api/conversations', answer: () => api.conversations() },
    { method: 'POST', path: /^\/api\/conversations\/(\w+)\/cancel$/, answer: ({ id }) => api.cancel(id) },
    { method: 'GET', path: '/api/jobs', answer: () => api.jobs() },
    { method: 'POST', path: /^\/api\/jobs\/(\d{1,12})\/retry$/, answer: ({ id }) => api.retry(Number(id)) },
    { method: 'POST', path: /^\/api\/jobs\/(\d{1,12})\/redo$/, answer: ({ id }) => api.redo(Number(id)) },
    { method: 'POST', path: /^\/api\/jobs\/(\d{1,12})\/dismiss$/, answer: ({ id }) => api.dismiss(Number(id)) },
    ...webFiles(),
  ];
  if (dev) routes.push({ method: 'POST', path: DEV_DIGEST_PATH, local: true, answer: () => api.startDigest() });
  return async (request, response) =>
    send(response, await dispatch(routes, request, token).catch((error: unknown) => refusal(error, context)));
}

async function dispatch(routes: Route[], request: IncomingMessage, token: AccessToken): Promise<Reply> {
  const { pathname = '', searchParams: query = new URLSearchParams() } = URL.parse(`http://h${request.url}`) ?? {};
  const route = routes.find(({ path }) => (typeof path === 'string' ? path === pathname : path.test(pathname)));
  if (!route) throw new HttpError(404, `There is no such route. Webhooks go to ${WEBHOOK_PATH}.`);
  if (route.method !== (request.method === 'HEAD' ? 'GET' : request.method))
    throw new HttpError(405, `This route takes ${route.method}.`);
  if (!route.open) requireAccess(request.headers, token, route.local ?? false);
  const id = typeof route.path === 'string' ? '' : (route.path.exec(pathname)?.[1] ?? '');
  return route.answer({ request, query, id });
}

function refusal(error: unknown, { services }: WikiContext): Reply {
  const reply = (status: number): Reply => json({ error: services.secrets.redact(messageOf(error)) }, status);
  if (error instanceof HttpError) return reply(error.status);
  if (services.signal.aborted) return json({ error: 'The server is stopping.' }, 503);
  if (error instanceof UserError) return reply((error.cause ?? error) instanceof SessionError ? 502 : 400);
  services.log.error(`A request failed: ${messageOf(error)}`);
  return json({ error: "Something went wrong. The server's log says what." }, 500);
}

function statusOf(queue: Queue): string {
  return queue.counts().paused ? 'paused' : 'ok';
}

function webFiles(): Route[] {
  const folder = join(import.meta.dirname, 'web');
  return readdirSync(folder).map((name) => {
    const reply = { status: 200, type: TYPES[extname(name)] ?? '', body: readFileSync(join(folder, name), 'utf8') };
    return { method: 'GET', path: name === 'index.html' ? '/' : `/${name}`, open: true, answer: () => reply };
  });
}
