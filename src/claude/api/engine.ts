import type { Engine, EngineContext } from '../engine.ts';
import { createClient } from './client.ts';
import { ApiConversation } from './conversation.ts';
import { Sender } from './sender.ts';

const MAX_SILENCE_MS = 5 * 60_000;

export function createApiEngine(context: EngineContext): Engine {
  // A stall must be noticed while --claude-timeout still leaves time to try again.
  const client = createClient(context.env, Math.ceil(Math.min(MAX_SILENCE_MS, context.timeoutMs / 4)));
  const standIns = new Map<string, string>();
  return { open: (spec) => new ApiConversation(new Sender(client, spec, context, standIns), spec) };
}
