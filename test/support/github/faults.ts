import type { Answer } from '../http.ts';
import type { LoggedRequest } from './request.ts';

export interface Fault extends Partial<Answer> {
  /** How many matching requests it hits: 1 unless given, `Infinity` for all. */
  times?: number;
  /** Handle the request first, so that a write is applied although the client sees a failure. */
  after?: boolean;
  drop?: boolean;
  hang?: boolean;
  /** Awaited. With no `status`, `drop` or `hang`, the request is then answered as usual. */
  run?: (request: LoggedRequest) => unknown;
}

export function secondaryRateLimit({ retryAfter, status = 403 }: { retryAfter?: number; status?: number } = {}): Fault {
  return {
    status,
    headers: { 'x-ratelimit-remaining': '4000', ...(retryAfter !== undefined && { 'retry-after': `${retryAfter}` }) },
    body: { message: 'You have exceeded a secondary rate limit. Please wait a few minutes before you try again.' },
  };
}

export function primaryRateLimit({ resetIn = 1, status = 403 } = {}): Fault {
  return { status, headers: quotaSpent(resetIn), body: { message: 'API rate limit exceeded for user ID 1.' } };
}

/** GraphQL reports a spent quota with status 200, as `RATE_LIMIT` or as `RATE_LIMITED`. */
export function graphqlRateLimit({ resetIn = 1, type = 'RATE_LIMIT' } = {}): Fault {
  const errors = [{ type, code: 'graphql_rate_limit', message: 'API rate limit already exceeded for user ID 1.' }];
  return { status: 200, headers: quotaSpent(resetIn), body: { errors } };
}

function quotaSpent(resetIn: number): Record<string, string> {
  return {
    'x-ratelimit-limit': '5000',
    'x-ratelimit-remaining': '0',
    // A getter, so that the wait counts from the answer and not from the test's set-up.
    get 'x-ratelimit-reset'() {
      return `${Math.ceil(Date.now() / 1000) + resetIn}`;
    },
  };
}
