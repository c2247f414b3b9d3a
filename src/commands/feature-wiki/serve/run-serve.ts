import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { hasCode, messageOf, UserError } from '../../../core/errors.ts';
import type { ModelOptions } from '../../../pipeline/models.ts';
import type { Services } from '../../../pipeline/services.ts';
import { accessToken } from './access.ts';
import { serverContext } from './context.ts';
import { QUEUE_FILE, Queue } from './queue.ts';
import { createListener } from './routes.ts';
import { serverSettings, WEBHOOK_PATH } from './settings.ts';
import { scheduleDigests, work } from './worker.ts';

/** How long requests under way may take once the server is told to stop. */
const DRAIN_MS = 1000;

interface ServeFlags {
  host: string;
  port: number;
  dev: boolean;
}

/** Resolves when the signal has aborted and the server has stopped. */
export async function runServe(services: Services, options: ModelOptions, flags: ServeFlags): Promise<void> {
  const { log, defer } = services;
  const settings = serverSettings(services.env, flags.host);
  const context = await serverContext(services, options, () => new Date());
  const queue = new Queue(await context.store.local(QUEUE_FILE));
  defer(() => queue.close());
  const token = await accessToken(context.store, settings.token);
  const server = createServer(createListener(context, queue, settings, token, flags.dev));
  const url = await listen(server, flags);
  defer(() => stop(server));
  defer(await scheduleDigests(context, queue));
  await context.models().catch((error: unknown) => log.warn(`${messageOf(error)} Until then, ingests wait.`));
  if (!settings.secret) log.warn('GITHUB_WEBHOOK_SECRET is not set, so deliveries are not checked for a signature.');
  log.info(`The wiki is in ${context.store.directory}. Webhooks go to ${WEBHOOK_PATH}.`);
  // A fragment is sent to no server, so it is in no access log.
  if (token.file) log.info(`Sign in at ${url}/#/index?token=${token.value}`);
  services.print(`Listening on ${url}\n`);
  await work(context, queue);
}

async function listen(server: Server, { host, port }: ServeFlags): Promise<string> {
  await once(server.listen(port, host.replace(/^\[(.*)\]$/, '$1')), 'listening').catch((error: unknown) => {
    throw new UserError(
      hasCode(error, 'EADDRINUSE')
        ? `Port ${port} on ${host} is in use. Stop what is using it, or pass another --port.`
        : `Could not listen on ${host}, port ${port} (${messageOf(error)}). Check --host and --port.`,
    );
  });
  const bound = server.address() as AddressInfo;
  return `http://${bound.family === 'IPv6' ? `[${bound.address}]` : bound.address}:${bound.port}`;
}

async function stop(server: Server): Promise<void> {
  const timer = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
  await once(server.close(), 'close');
  clearTimeout(timer);
}
