import { createHash } from 'node:crypto';
import { STATUS_CODES } from 'node:http';
import type { Answer } from '../http.ts';
import { errorBody } from './errors.ts';
import type { Json, ModelRequest, Usage } from './request.ts';

export interface Reply {
  content: Json[];
  stopReason: string;
  /** The structured answer that `content` spells out. */
  json?: Json;
  http?: Answer;
  /** Ends the answer halfway through its events. */
  interruption?: 'overloaded' | 'stall' | 'drop';
  delayMs?: number;
  usage?: Partial<Usage>;
  stopDetails?: Json;
  fallback?: string;
}

export function signatureOf(thinking: string): string {
  return createHash('sha256').update(`signed:${thinking}`).digest('base64');
}

function thinkingBlock(thinking: string): Json {
  return { type: 'thinking', thinking, signature: signatureOf(thinking) };
}

export const text = (text: string): Reply => ({ content: [{ type: 'text', text }], stopReason: 'end_turn' });

export const answer = (json: Json): Reply => ({ ...text(JSON.stringify(json)), json });

export function toolCalls(calls: { name: string; input?: Json }[]): Reply {
  return { content: calls.map(({ name, input = {} }) => ({ type: 'tool_use', name, input })), stopReason: 'tool_use' };
}

export const empty = (): Reply => ({ content: [], stopReason: 'end_turn' });

export const thinkingOnly = (thinking = 'Let me see.'): Reply => ({ ...empty(), content: [thinkingBlock(thinking)] });

export const refusal = (stopDetails: Json = {}): Reply => ({ content: [], stopReason: 'refusal', stopDetails });

/** The asked model declines, and if the request allows a fallback, `model` gives the reply. */
export const fallingBack = (model: string, reply: Reply): Reply => ({ ...reply, fallback: model });

export const truncated = (start = '{"findings":[{"ti'): Reply => ({ ...text(start), stopReason: 'max_tokens' });

/** The pause after the API has summarised the conversation. `null` is a compaction that failed. */
export const compaction = (summary: string | null): Reply => ({
  content: [{ type: 'compaction', content: summary, encrypted_content: summary && signatureOf(summary) }],
  stopReason: 'compaction',
});

export function httpError(status: number, options: { message?: string; headers?: Answer['headers'] } = {}): Reply {
  const body = errorBody(status, options.message ?? STATUS_CODES[status] ?? 'Overloaded');
  // Without it, the product would wait for minutes.
  return { ...empty(), http: { status, headers: options.headers ?? { 'retry-after-ms': '1' }, body } };
}

export const overloadedMidStream = (reply = truncated()): Reply => ({ ...reply, interruption: 'overloaded' });

export const stall = (reply = truncated()): Reply => ({ ...reply, interruption: 'stall' });

export const dropMidStream = (reply = truncated()): Reply => ({ ...reply, interruption: 'drop' });

export const delay = (delayMs: number, reply: Reply): Reply => ({ ...reply, delayMs });

export const withUsage = (usage: Partial<Usage>, reply: Reply): Reply => ({ ...reply, usage });

/** Fits a reply to its request: the way it takes its answer, thinking if it asked for any, and call ids. */
export function fit(scripted: Reply, request: ModelRequest): Reply {
  if (scripted.fallback && !request.body.fallbacks) return refusal({ category: 'cyber' });
  const viaTool = scripted.json !== undefined && request.toolNames.includes('StructuredOutput');
  const reply = viaTool
    ? { ...scripted, ...toolCalls([{ name: 'StructuredOutput', input: scripted.json }]) }
    : scripted;
  const content = reply.content.map((block, index) =>
    block.type === 'tool_use'
      ? { id: `toolu_${request.turn}_${index}`, ...block, name: request.offeredName(block.name) }
      : block,
  );
  const thinks = ['adaptive', 'enabled'].includes(request.body.thinking?.type);
  if (thinks && content[0] && !['thinking', 'compaction'].includes(content[0].type))
    content.unshift(thinkingBlock('Let me see.'));
  if (reply.fallback) {
    const [from, to] = [{ model: request.model }, { model: reply.fallback }];
    content.unshift({ type: 'fallback', from, to, trigger: { type: 'refusal', category: 'cyber' } });
  }
  return { ...reply, content };
}
