import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';

export type RequestKind = 'api' | 'download' | 'git-handshake' | 'git-ls-remote' | 'git-fetch' | 'git-push';

export interface LoggedRequest {
  kind: RequestKind;
  method: string;
  /** Without the query, and without `/api/v3` or `/api`: `/repos/o/r`, `/graphql`, `/o/r.git/info/refs`. */
  path: string;
  query: Record<string, string>;
  headers: IncomingHttpHeaders;
  token?: string;
  /** The JSON of an API request. */
  // biome-ignore lint/suspicious/noExplicitAny: tests read whatever was sent
  body?: any;
  /** Unset while unanswered, and for good after a drop or a hang. */
  status?: number;
  /** What was sent back to an API request. */
  response?: unknown;
  /** The REST route that answered, as GitHub's description spells it. */
  route?: string;
}

export function describeRequest(incoming: IncomingMessage, raw: Buffer): LoggedRequest {
  const { pathname, searchParams } = new URL(incoming.url ?? '/', 'http://127.0.0.1');
  const { method = 'GET', headers } = incoming;
  const common = { method, headers, query: Object.fromEntries(searchParams) };
  const [scheme = '', credential] = headers.authorization?.split(' ') ?? [];
  const password = /^basic$/i.test(scheme)
    ? Buffer.from(credential ?? '', 'base64')
        .toString()
        .split(':')[1]
    : undefined;
  if (pathname.startsWith('/_logs/')) return { ...common, kind: 'download', path: pathname, token: credential };
  if (!pathname.startsWith('/api/')) {
    // Git takes Basic only, so any other header is kept whole, as a token that nobody owns.
    return { ...common, kind: gitKind(incoming, raw), path: pathname, token: password ?? headers.authorization };
  }
  const path = pathname.replace(/^\/api(\/v3(?=\/)|(?=\/graphql$))/, '');
  return { ...common, kind: 'api', path, token: password ?? credential, body: parseJson(raw) };
}

/** Each git command starts with a GET, which lists the refs only before protocol v2. */
function gitKind({ method, url = '', headers }: IncomingMessage, raw: Buffer): RequestKind {
  const pushing = url.endsWith('git-receive-pack');
  if (method === 'GET') return pushing || headers['git-protocol'] === 'version=2' ? 'git-handshake' : 'git-ls-remote';
  // Before a large body, git probes with a lone flush packet.
  if (raw.length === 4) return 'git-handshake';
  if (pushing) return 'git-push';
  return raw.subarray(0, 200).includes('command=ls-refs') ? 'git-ls-remote' : 'git-fetch';
}

/** `null` stands for a body that is not JSON. */
function parseJson(raw: Buffer): unknown {
  try {
    return raw.length > 0 ? JSON.parse(raw.toString()) : undefined;
  } catch {
    return null;
  }
}

export interface RequestFilter {
  /** `'git'` is every kind that starts so. */
  kind?: RequestKind | 'git';
  method?: string;
  /** A string matches any path that contains it. */
  path?: string | RegExp;
  where?: (request: LoggedRequest) => boolean;
}

export function matches(request: LoggedRequest, { kind = request.kind, method, path, where }: RequestFilter): boolean {
  return (
    request.kind.startsWith(kind) &&
    (!method || request.method === method) &&
    (!path || (typeof path === 'string' ? request.path.includes(path) : path.test(request.path))) &&
    (!where || where(request))
  );
}

export const isForApps = ({ path }: LoggedRequest): boolean => /^\/app\/|\/installation$/.test(path);
