import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';

export interface Answer {
  status: number;
  headers?: Record<string, string>;
  /** A string or Buffer is sent as it is, anything else as JSON. */
  body?: unknown;
}

export interface Loopback {
  url: string;
  close(): Promise<void>;
}

type Handler = (request: IncomingMessage, body: Buffer, response: ServerResponse) => Promise<void>;

/** Serves on a free port. Whatever the handler throws goes to `onError`, so that it can fail the test. */
export async function listen(handler: Handler, onError: (error: Error) => void): Promise<Loopback> {
  const server = createServer(async (request, response) => {
    const raw = await buffer(request).catch(() => undefined);
    if (!raw) return;
    try {
      await handler(request, request.headers['content-encoding'] === 'gzip' ? gunzipSync(raw) : raw, response);
    } catch (error) {
      onError(error as Error);
      if (response.headersSent) response.destroy();
      // Clients do not retry a 400, so the test ends quickly.
      else send(response, { status: 400, body: { message: `The test server failed: ${error}` } });
    }
  });
  // Closing an idle connection would race with a client that reuses it.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close();
      server.closeAllConnections();
      await once(server, 'close');
    },
  };
}

export function send(response: ServerResponse, { status, headers, body }: Answer): void {
  const verbatim = body === undefined || typeof body === 'string' || Buffer.isBuffer(body);
  response.statusCode = status;
  if (body !== undefined)
    response.setHeader('content-type', verbatim ? 'text/plain' : 'application/json; charset=utf-8');
  for (const [name, value] of Object.entries(headers ?? {})) response.setHeader(name, value);
  response.end(verbatim ? body : JSON.stringify(body));
}
