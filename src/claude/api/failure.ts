import { APIConnectionError, APIError } from '@anthropic-ai/sdk';
import { messageOf } from '../../core/errors.ts';
import type { ConversationSpec } from '../engine.ts';
import { EngineError, SessionError } from '../errors.ts';

export function tooLong({ editing }: Pick<ConversationSpec, 'editing'>): SessionError {
  const fix = editing ? 'split the task' : 'lower --partition-files';
  return new SessionError(`the session outgrew the model's context window; ${fix}`);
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
  if (error.status === 413 || said.startsWith('prompt is too long')) return tooLong(spec);
  switch (error.status) {
    case 401:
      return new EngineError(`Anthropic rejected the key in ${credentialVariable} (${said}); replace it`);
    case 402:
    case 403:
      return new EngineError(
        `Anthropic refused the account of ${credentialVariable} (${said}); check its billing and access`,
      );
    case 404:
      return new EngineError(
        `Anthropic has no model "${spec.tier.model}" (${said}); use opus, sonnet, haiku, fable or a model id`,
      );
    case 407:
      return new EngineError('the proxy wants a login; put it in the URL in HTTPS_PROXY, as http://user:password@host');
    case 429:
      return new SessionError(`Anthropic's rate limit was reached (${said}); run again later`);
    case undefined:
      return new SessionError(`the reply broke off (${said}); run again later`);
    default:
      return new SessionError(
        `Anthropic answered ${error.status} (${said})${error.status >= 500 ? '; run again later' : ''}`,
      );
  }
}
