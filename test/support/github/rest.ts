import { createHash } from 'node:crypto';
import type { Answer } from '../http.ts';
import { ApiError, found } from './errors.ts';
import type { Site } from './model/site.ts';
import type { LoggedRequest } from './request.ts';
import { isForApps } from './request.ts';
import type { Call } from './route.ts';
import { routes } from './routes/index.ts';

const TABLE = Object.entries(routes).map(([route, handler]) => ({ route, handler, pattern: compile(route) }));

function compile(route: string): RegExp {
  const group = (_: string, name: string) => `(?<${name}>${/_(number|id)$/.test(name) ? '\\d+' : '[^/]+'})`;
  return new RegExp(`^${route.replace(/\{(\w+)\}/g, group)}$`);
}

export function answerRest(site: Site, request: LoggedRequest): Answer {
  const target = `${request.method} ${request.path}`;
  const match = TABLE.find(({ pattern }) => pattern.test(target));
  if (!match) throw new Error(`The fake GitHub has no route for ${target}`);
  request.route = match.route;
  const groups = Object.entries(match.pattern.exec(target)?.groups ?? {});
  const params = Object.fromEntries(groups.map(([name, value]) => [name, decodeURIComponent(value)]));
  const answer = match.handler(authorize(site, request, params));
  return request.method === 'GET' && answer.status === 200 ? conditional(request, answer) : answer;
}

function authorize(site: Site, request: LoggedRequest, params: Call['params']): Call {
  if (isForApps(request)) return { site, request, params } as Call;
  const account = site.accounts.withToken(request.token);
  const writing = request.method !== 'GET';
  if (writing && !account) throw new ApiError(401, 'Requires authentication');
  const repo = params.owner && params.repo ? found(site.findRepo(params.owner, params.repo)) : undefined;
  if (repo && !repo.allows(account, 'read')) throw new ApiError(404, 'Not Found');
  if (writing && account?.readOnly) throw new ApiError(403, 'Resource not accessible by integration');
  return { site, request, params, account, repo, query: request.query, body: request.body ?? {} } as Call;
}

function conditional(request: LoggedRequest, answer: Answer): Answer {
  const etag = `W/"${createHash('sha256').update(JSON.stringify(answer.body)).digest('hex')}"`;
  const headers = { ...answer.headers, etag };
  return request.headers['if-none-match'] === etag ? { status: 304, headers } : { ...answer, headers };
}
