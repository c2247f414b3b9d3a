import type * as z from 'zod';
import type { Log } from '../core/log.ts';
import type { Budget } from './budget.ts';
import type { Tier } from './models.ts';
import type { Tokens } from './prices.ts';
import type { Tool, ToolResult } from './tools/tool.ts';

/** A way to reach a model. It only carries the conversation; claude.ts validates, repairs, meters and logs. */
export interface Engine {
  open(spec: ConversationSpec): Conversation;
}

export interface EngineContext {
  env: NodeJS.ProcessEnv;
  budget: Budget;
  log: Log;
  /** `--claude-timeout`. */
  timeoutMs: number;
}

/** Names a request's pass, for whatever stands between us and the model: a gateway's log, or a test's script. */
export const PASS_HEADER = 'x-planwerk-pass';

export interface ConversationSpec {
  pass: string;
  tier: Tier;
  instructions: string;
  tools: Pick<Tool, 'name' | 'description' | 'input'>[];
  schema: z.ZodType;
  editing?: boolean;
  /** It may wait for longer than the prompt cache's usual five minutes, on tests or on another session. */
  waits?: boolean;
  /** Checks the input and runs the tool. It rejects only when the session cannot go on. */
  callTool(name: string, input: unknown): Promise<ToolResult>;
  /** The model has begun a reply, so the request is in the prompt cache. */
  onAnswering(): void;
  onText(delta: string): void;
  /** `model` is the one that is paid. */
  onUsage(tokens: Tokens, model: string): void;
}

/** A session that loops must still end. */
export function turnLimit({ editing }: Pick<ConversationSpec, 'editing'>): number {
  return editing ? 2000 : 200;
}

export function refusalReason(details: { category?: string | null; explanation?: string | null } | undefined): string {
  return [details?.category, details?.explanation].filter(Boolean).join(': ');
}

export interface Conversation {
  /**
   * Sends a user message and runs tools until the model replies. Blocks go from stable to specific, with a cache
   * breakpoint after each but the last. Throws SessionError or one of its kinds.
   */
  send(blocks: string[], signal: AbortSignal): Promise<Reply>;
  close(): Promise<void>;
}

export interface Reply {
  /** Should be JSON in the spec's schema; may be anything, or empty. */
  text: string;
  ending: 'complete' | 'cut-short' | 'malformed' | 'refused';
  /** Why it was refused, as far as Anthropic says. */
  reason?: string;
  model: string;
}
