import { APIConnectionError, APIError } from '@anthropic-ai/sdk';
import { messageOf } from '../../core/errors.ts';
import { backOff } from '../../core/retry.ts';
import type { ConversationSpec } from '../engine.ts';
import { BusyError, EngineError, SessionError } from '../errors.ts';

/** About six minutes in all. */
const PATIENT_ATTEMPTS = 12;
const QUICK_ATTEMPTS = 3;
const LONGEST_WAIT_MS = 60_000;
const LONGEST_ASKED_WAIT_MS = 5 * 60_000;

export class TooLong extends SessionError {
  constructor({ editing }: Pick<ConversationSpec, 'editing'>) {
    super(`the session outgrew the model's context window; ${editing ? 'split the task' : 'lower --partition-files'}`);
  }
}

export function needsRetention(error: unknown): boolean {
  return error instanceof APIError && error.status === 400 && /data retention/i.test(error.message);
}

/**
 * How long to wait before sending a request again, if at all. A busy API is waited for, and so is any outage once the
 * session has been `paid` for. A reply that broke off after it was `connected` costs money each time.
 */
export function waitAfter(
  error: unknown,
  failures: number,
  { connected, paid }: { connected: boolean; paid: boolean },
): number | undefined {
  const { status, headers, type } = error instanceof APIError ? error : ({} as Partial<APIError>);
  if (status && (headers?.get('x-should-retry') === 'false' || (status < 500 && ![408, 409, 429].includes(status))))
    return undefined;
  const busy = status ? [429, 503, 529].includes(status) : type === 'overloaded_error';
  if (failures >= (busy || (paid && !connected) ? PATIENT_ATTEMPTS : QUICK_ATTEMPTS)) return undefined;
  const asked = Number(headers?.get('retry-after-ms')) || Number(headers?.get('retry-after')) * 1000;
  if (asked > LONGEST_ASKED_WAIT_MS) return undefined;
  return asked > 0 ? asked : backOff(failures, 1000, LONGEST_WAIT_MS);
}

/** An SDK error as one sentence with its cause and fix. */
export function explainFailure(
  error: unknown,
  spec: Pick<ConversationSpec, 'tier' | 'editing'>,
  credentialVariable: string,
): SessionError {
  if (error instanceof APIConnectionError) {
    const cause = messageOf(error.cause ?? error);
    return new SessionError(
      `Anthropic's API did not answer (${cause}); check the network, HTTPS_PROXY and ANTHROPIC_BASE_URL`,
    );
  }
  if (!(error instanceof APIError)) return new SessionError(`the reply broke off (${messageOf(error)})`);
  const said =
    (error.error as { error?: { message?: string } } | undefined)?.error?.message ?? error.message.slice(0, 200);
  if (error.status === 413 || said.startsWith('prompt is too long')) return new TooLong(spec);
  if (needsRetention(error)) {
    return new EngineError(
      `${spec.tier.model} needs data retention, which your organisation has off; use a model that does not, such as claude-opus-5-5`,
    );
  }
  // An empty balance and a spent workspace limit come as 400.
  const isUnpaid = error.status === 400 && /credit balance|usage limits?/i.test(said);
  switch (isUnpaid ? 402 : error.status) {
    case 401:
      return new EngineError(`Anthropic rejected the key in ${credentialVariable} (${said}); replace it`);
    case 402:
    case 403:
      return new EngineError(
        `Anthropic refused the account of ${credentialVariable} (${said}); check its billing and access`,
      );
    case 404:
      if (!/model/i.test(said))
        return new EngineError(`the API has no such address (${said}); check ANTHROPIC_BASE_URL`);
      return new EngineError(
        `Anthropic has no model "${spec.tier.model}" (${said}); use opus, sonnet, haiku, fable or a model id`,
      );
    case 407:
      return new EngineError('the proxy wants a login; put it in the URL in HTTPS_PROXY, as http://user:password@host');
    case 429:
      return new BusyError(`Anthropic's rate limit was reached (${said}); run again later`);
    case 529:
      return new BusyError(`Anthropic answered 529 (${said}); run again later`);
    case undefined:
      return new SessionError(`the reply broke off (${said}); run again later`);
    default:
      return new SessionError(
        `Anthropic answered ${error.status} (${said})${error.status >= 500 ? '; run again later' : ''}`,
      );
  }
}
