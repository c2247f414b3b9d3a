import { messageOf, UserError } from '../core/errors.ts';
import { HOW_TO_SIGN_IN, type Token } from './token.ts';

/** What Octokit throws. A request that got no answer has no response. */
export interface Failure {
  response?: { status?: number; headers?: Record<string, string | number | undefined> };
  /** Of a GraphQL answer. */
  errors?: { type?: string; message: string }[];
  headers?: Record<string, string | number | undefined>;
}

export interface Purpose {
  /** Completes "Could not …", such as `read acme/shop#12`. */
  action: string;
  /** What a token needs for it, such as `pull-requests: write`. */
  permission: string;
}

export class GitHubError extends UserError {
  constructor(
    message: string,
    /** Undefined when no answer arrived. */
    readonly status: number | undefined,
    readonly rateLimited = false,
  ) {
    super(message);
  }

  /** Whether a write may have been applied all the same. Look before trying it again. */
  get outcomeUnknown(): boolean {
    return this.status === undefined || this.status >= 500;
  }
}

const GRAPHQL_STATUSES: Record<string, number> = {
  RATE_LIMIT: 429,
  RATE_LIMITED: 429,
  INTERNAL: 502,
  SERVICE_UNAVAILABLE: 503,
  FORBIDDEN: 403,
  INSUFFICIENT_SCOPES: 403,
  NOT_FOUND: 404,
};
/** A query that timed out or crashed has no type. */
const GRAPHQL_CRASH = /^Something went wrong while executing your query/;

/** GraphQL answers 200 and lists its errors. One that may pass outranks the others, which it may have caused. */
export function statusOf({ errors, response }: Failure): number | undefined {
  if (!errors) return response?.status;
  const statuses = errors.map(
    ({ type = '', message }) => GRAPHQL_STATUSES[type] ?? (GRAPHQL_CRASH.test(message) ? 502 : 422),
  );
  return statuses.find((status) => status === 429) ?? statuses.find((status) => status >= 500) ?? statuses[0] ?? 422;
}

export function explain(error: unknown, purpose: Purpose, token: Token | undefined): GitHubError {
  const status = statusOf(error as Failure);
  const said = messageOf(error)
    .replace(/ - https:\/\/docs\.github\.com\S*/, '')
    .replace(/\s+/g, ' ')
    .slice(0, 300);
  return new GitHubError(`Could not ${purpose.action}: ${causeOf(status, said, purpose, token)}`, status);
}

function causeOf(status: number | undefined, said: string, { permission }: Purpose, token: Token | undefined): string {
  if (status === undefined) return `GitHub did not answer (${said}). Check the network and any proxy settings.`;
  if (!token && status === 404)
    return `it does not exist, or it is private. For a private repository, ${HOW_TO_SIGN_IN}.`;
  if (!token && (status === 401 || status === 403)) return `that needs a token: ${HOW_TO_SIGN_IN}.`;
  if (status === 401) return `GitHub rejected the token from ${token?.source}. It is wrong or has expired; replace it.`;
  if (status === 403) return `the token from ${token?.source} needs the permission "${permission}" (GitHub: ${said}).`;
  if (status === 404) return `it does not exist, or the token from ${token?.source} has no access to it.`;
  return `GitHub answered ${status}: ${said}${status >= 500 ? '. Try again later.' : ''}`;
}

/** How long GitHub asks us to wait before attempt `attempt + 1`; undefined when this is no rate limit. */
export function rateLimitWaitMs(error: unknown, attempt: number, now: number): number | undefined {
  const failure = error as Failure;
  const status = statusOf(failure);
  if (status !== 403 && status !== 429) return undefined;
  const headers = failure.response?.headers ?? failure.headers ?? {};
  const retryAfter = Number(headers['retry-after']);
  if (retryAfter >= 0) return retryAfter * 1000;
  const reset = Number(headers['x-ratelimit-reset']);
  if (String(headers['x-ratelimit-remaining']) === '0' && reset > 0) return Math.max(reset * 1000 - now, 0) + 1000;
  return status === 429 || /rate limit/i.test(messageOf(error)) ? 60_000 * 2 ** (attempt - 1) : undefined;
}
