import type { BetaRawMessageStreamEvent } from '@anthropic-ai/sdk/resources/beta/messages/messages';
import { oneLine, truncate } from '../../core/text.ts';
import type { Reply } from '../engine.ts';
import { EngineError, SessionError } from '../errors.ts';
import { SERVER_NAME } from './tool-server.ts';

export interface ModelUsage {
  inputTokens: number;
  outputTokens: number;
  cacheReadInputTokens: number;
  cacheCreationInputTokens: number;
}

interface SystemEvent {
  type: 'system';
  subtype: string;
  mcp_servers?: { name: string; status: string }[];
  /** Of `api_retry`. */
  error_status?: number | null;
}

interface ResultEvent {
  type: 'result';
  /** Is `success` after many failures too. */
  subtype: string;
  is_error: boolean;
  result?: string;
  errors?: string[];
  structured_output?: unknown;
  stop_reason?: string | null;
  api_error_status?: number | null;
  /** Since the process started. */
  modelUsage?: Record<string, ModelUsage>;
}

/** The part of Claude Code's stream-json output that we read. */
export type Event = SystemEvent | ResultEvent | { type: 'stream_event'; event: BetaRawMessageStreamEvent };

/** Undefined for other output, such as a wrapper script's. */
export function parseEvent(line: string): Event | undefined {
  try {
    const event = JSON.parse(line);
    return ['system', 'result', 'stream_event'].includes(event.type) ? event : undefined;
  } catch {
    return undefined;
  }
}

export function checkSystemEvent(event: SystemEvent): void {
  // It would try a rejected key ten times, for minutes.
  if (event.subtype === 'api_retry' && event.error_status === 401) throw notLoggedIn('its login was rejected');
  if (event.subtype !== 'init') return;
  // Claude Code would go on without the tools, and the model would answer without having read the code.
  const status = event.mcp_servers?.find(({ name }) => name === SERVER_NAME)?.status ?? 'missing';
  if (status === 'connected') return;
  throw new SessionError(
    `Claude Code did not connect to this run's tools (${status}); allow it the MCP server "${SERVER_NAME}" on 127.0.0.1`,
  );
}

export function replyOf(result: ResultEvent, model: string, refusal: string): Reply {
  if (result.stop_reason === 'refusal') return { text: '', ending: 'refused', reason: refusal || result.result, model };
  if (result.is_error || result.subtype !== 'success') throw failureOf(result, model);
  const text = result.structured_output === undefined ? '' : JSON.stringify(result.structured_output);
  return { text, ending: result.stop_reason === 'max_tokens' ? 'cut-short' : 'complete', model };
}

function failureOf(result: ResultEvent, model: string): SessionError {
  const said = truncate(oneLine(result.result || result.errors?.join('; ') || result.subtype), 300);
  const status = result.api_error_status;
  if (status === 401 || /^Not logged in|run \/login/i.test(said)) return notLoggedIn(said);
  // Its own advice is to set a variable that we fix.
  if (said.includes('CLAUDE_CODE_MAX_OUTPUT_TOKENS')) return new SessionError('the answer was cut short; run again');
  if (/data retention/i.test(said)) {
    return new EngineError(
      `${model} needs data retention (${said}); use a model that does not, such as claude-opus-5-5`,
    );
  }
  if (status === 402 || status === 403) {
    return new EngineError(`Claude Code's account was refused (${said}); check its billing and access`);
  }
  if (status === 404) {
    return new EngineError(`Claude Code has no model "${model}"; use opus, sonnet, haiku, fable or a model id`);
  }
  return new SessionError(`Claude Code gave no answer (${said}); run again${status === 429 ? ' later' : ''}`);
}

function notLoggedIn(said: string): EngineError {
  return new EngineError(
    `Claude Code is not logged in (${said}); run \`claude auth login\`, replace ANTHROPIC_API_KEY if it is set, or pass --claude-inherit-user-config if your settings hold the login`,
  );
}
