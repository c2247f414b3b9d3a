import type { ServerResponse } from 'node:http';
import { send } from '../http.ts';
import { errorBody } from './errors.ts';
import type { Reply } from './replies.ts';
import type { Json, ModelRequest } from './request.ts';

export function sendMessage(response: ServerResponse, request: ModelRequest, reply: Reply, id: string): void {
  const refused = reply.stopReason === 'refusal';
  const message = {
    ...{ id, type: 'message', role: 'assistant', model: reply.fallback ?? request.model, content: reply.content },
    usage: reply.stopReason === 'compaction' ? asCompaction(request.usage) : request.usage,
    stop_reason: reply.stopReason,
    stop_sequence: null,
    stop_details: refused ? { type: 'refusal', category: null, explanation: null, ...reply.stopDetails } : null,
  };
  if (request.body.stream) sendEvents(response, eventsOf(message), reply.interruption);
  else if (!reply.interruption) send(response, { status: 200, body: message });
  else if (reply.interruption === 'overloaded') send(response, { status: 529, body: errorBody(529, 'Overloaded') });
  else if (reply.interruption === 'drop') response.destroy();
}

/** A compaction's tokens are not in the top-level fields. */
function asCompaction(usage: Json): Json {
  const none = { input_tokens: 0, output_tokens: 0, cache_creation_input_tokens: 0, cache_read_input_tokens: 0 };
  return { ...none, iterations: [{ type: 'compaction', ...usage }] };
}

function sendEvents(response: ServerResponse, all: Json[], interruption: Reply['interruption']): void {
  const events = interruption ? all.slice(0, Math.ceil(all.length / 2)) : all;
  if (interruption === 'overloaded') events.push(errorBody(529, 'Overloaded'));
  const text = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
  response.writeHead(200, { 'content-type': 'text/event-stream; charset=utf-8' });
  if (interruption === 'stall') response.write(text);
  else if (interruption === 'drop') response.write(text, () => response.destroy());
  else response.end(text);
}

function eventsOf(message: Json): Json[] {
  const { content, stop_reason, stop_sequence, stop_details, usage } = message;
  const opening = { content: [], stop_reason: null, stop_details: null, usage: { ...usage, output_tokens: 1 } };
  return [
    { type: 'message_start', message: { ...message, ...opening } },
    { type: 'ping' },
    ...content.flatMap(blockEvents),
    { type: 'message_delta', delta: { stop_reason, stop_sequence, stop_details }, usage },
    { type: 'message_stop' },
  ];
}

function blockEvents(block: Json, index: number): Json[] {
  const [blank, deltas] = inPieces(block);
  return [
    { type: 'content_block_start', index, content_block: { ...block, ...blank } },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ];
}

function inPieces(block: Json): [blank: Json, deltas: Json[]] {
  if (block.type === 'text') return [{ text: '' }, halves(block.text).map((text) => ({ type: 'text_delta', text }))];
  if (block.type === 'tool_use') {
    const pieces = halves(JSON.stringify(block.input));
    return [{ input: {} }, pieces.map((partial_json) => ({ type: 'input_json_delta', partial_json }))];
  }
  if (block.type === 'fallback') return [{}, []];
  if (block.type === 'compaction') {
    return [{ content: null, encrypted_content: null }, [{ ...block, type: 'compaction_delta' }]];
  }
  const deltas = [
    { type: 'thinking_delta', thinking: block.thinking },
    { type: 'signature_delta', signature: block.signature },
  ];
  return [{ thinking: '', signature: '' }, deltas];
}

function halves(text: string): string[] {
  const characters = [...text];
  const middle = Math.floor(characters.length / 2);
  return [characters.slice(0, middle).join(''), characters.slice(middle).join('')];
}
