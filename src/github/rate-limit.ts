import { messageOf } from '../core/errors.ts';
import { type Failure, statusOf } from './errors.ts';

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
