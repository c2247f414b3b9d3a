import Anthropic from '@anthropic-ai/sdk';
import { httpFetch } from '../../system/http.ts';
import { anthropicCredential, baseUrlOf } from '../choose-engine.ts';
import { EngineError } from '../errors.ts';

export interface ApiClient {
  sdk: Anthropic;
  /** The variable that holds its key. */
  variable: string;
}

/** `silenceMs` is how long the API may say nothing. Retries are the caller's, who can show them. */
export function createClient(env: NodeJS.ProcessEnv, silenceMs: number): ApiClient {
  const credential = anthropicCredential(env);
  if (!credential) throw new EngineError('--engine api needs a key. Set ANTHROPIC_API_KEY.');
  const { variable, value } = credential;
  const baseURL = baseUrlOf(env);
  if (baseURL && !(/^https?:\/\//i.test(baseURL) && URL.canParse(baseURL))) {
    throw new EngineError('ANTHROPIC_BASE_URL is not a URL. Write it whole, starting with https://.');
  }
  const sdk = new Anthropic({
    ...(variable === 'ANTHROPIC_API_KEY' ? { apiKey: value } : { authToken: value }),
    baseURL,
    fetch: httpFetch,
    maxRetries: 0,
    timeout: silenceMs,
    streamIdleTimeout: silenceMs,
    logLevel: 'off',
  });
  return { sdk, variable };
}
