import Anthropic from '@anthropic-ai/sdk';
import { httpFetch } from '../../system/http.ts';
import { anthropicCredential } from '../choose-engine.ts';
import type { Engine, EngineContext } from '../engine.ts';
import { EngineError } from '../errors.ts';
import { ApiConversation } from './conversation.ts';

const MAX_SILENCE_MS = 5 * 60_000;

export function createApiEngine(context: EngineContext): Engine {
  const credential = anthropicCredential(context.env);
  if (!credential) throw new EngineError('--engine api needs a key. Set ANTHROPIC_API_KEY.');
  const baseURL = context.env.ANTHROPIC_BASE_URL?.trim() || undefined;
  if (baseURL && !(/^https?:\/\//i.test(baseURL) && URL.canParse(baseURL))) {
    throw new EngineError('ANTHROPIC_BASE_URL is not a URL. Write it whole, starting with https://.');
  }
  // A stall must be noticed while --claude-timeout still leaves time to try again.
  const silence = Math.ceil(Math.min(MAX_SILENCE_MS, context.timeoutMs / 4));
  const client = new Anthropic({
    ...(credential.variable === 'ANTHROPIC_API_KEY' ? { apiKey: credential.value } : { authToken: credential.value }),
    baseURL,
    fetch: httpFetch,
    timeout: silence,
    streamIdleTimeout: silence,
    logLevel: 'off',
  });
  return { open: (spec) => new ApiConversation(client, spec, context, credential.variable) };
}
