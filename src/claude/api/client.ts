import Anthropic from '@anthropic-ai/sdk';
import { httpFetch } from '../../system/http.ts';
import { anthropicCredential, baseUrlOf } from '../choose-engine.ts';
import { EngineError } from '../errors.ts';

const HEADER = /^[\w!#$%&'*+.^`|~-]+\s*:[\t -~\x80-\xff]*$/;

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
  if (!/^[ -~]+$/.test(value)) {
    throw new EngineError(`${variable} holds a line break or a character that no key has. Copy it again.`);
  }
  const headers = (env.ANTHROPIC_CUSTOM_HEADERS ?? '').split('\n').filter((line) => line.includes(':'));
  if (!headers.every((line) => HEADER.test(line.trim()))) {
    throw new EngineError('ANTHROPIC_CUSTOM_HEADERS cannot be sent. Write "Name: value" on each line, without quotes.');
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
