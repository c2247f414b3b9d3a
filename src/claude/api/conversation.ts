import { setTimeout as sleep } from 'node:timers/promises';
import type Anthropic from '@anthropic-ai/sdk';
import type {
  BetaMessage,
  BetaMessageParam,
  BetaToolResultBlockParam,
  BetaToolUseBlock,
} from '@anthropic-ai/sdk/resources/beta/messages/messages';
import { CACHE_LIFE_MS, MAX_OUTPUT_TOKENS } from '../budget.ts';
import {
  type Conversation,
  type ConversationSpec,
  type EngineContext,
  PASS_HEADER,
  type Reply,
  turnLimit,
} from '../engine.ts';
import { SessionError } from '../errors.ts';
import { estimateTokens } from '../prices.ts';
import afterCompaction from '../prompts/after-compaction.md';
import { explainFailure, tooLong } from './failure.ts';
import { type FixedParams, fixedParams, userMessage } from './request.ts';
import { tokensOf } from './usage.ts';

const MAX_TURN_ATTEMPTS = 3;
const NOTHING_CACHED = { tokens: 0, bytes: 0, until: 0 };

/**
 * The tool loop. It drives the SDK's stream itself instead of its tool runner, because each turn needs its own
 * allowance from the budget and its own retry when the stream breaks.
 */
export class ApiConversation implements Conversation {
  readonly #params: FixedParams;
  #messages: BetaMessageParam[] = [];
  #failedCompactions = 0;
  /** The last answered request: its tokens are in the prompt cache. */
  #cached = NOTHING_CACHED;

  constructor(
    private readonly client: Anthropic,
    private readonly spec: ConversationSpec,
    private readonly context: EngineContext,
    private readonly credentialVariable: string,
  ) {
    this.#params = fixedParams(spec);
  }

  async send(blocks: string[], signal: AbortSignal): Promise<Reply> {
    this.#messages.push(userMessage(blocks, { opening: this.#messages.length === 0 }));
    const limit = turnLimit(this.spec);
    for (let turn = 1; turn <= limit; turn++) {
      // The last turn has no tools, so that a looping session still answers.
      const message = await this.#turn(turn === limit, signal);
      const calls = message.content.filter((block) => block.type === 'tool_use');
      if (message.stop_reason === 'tool_use' && calls.length > 0) {
        this.#messages.push({ role: 'assistant', content: message.content });
        this.#messages.push({ role: 'user', content: await this.#runAll(calls, signal) });
      } else if (message.stop_reason === 'compaction') {
        this.#startFromSummary(message);
      } else if (message.stop_reason === 'pause_turn') {
        this.#messages.push({ role: 'assistant', content: message.content });
      } else {
        return this.#finish(message);
      }
    }
    throw new SessionError(`the model had not answered after ${limit} turns`);
  }

  async close(): Promise<void> {}

  #finish(message: BetaMessage): Reply {
    if (message.stop_reason === 'model_context_window_exceeded') throw tooLong(this.spec);
    const text = message.content.map((block) => (block.type === 'text' ? block.text : '')).join('');
    const complete = message.stop_reason === 'end_turn' || message.stop_reason === 'stop_sequence';
    // Only the text is kept: the API rejects a history with unanswered tool calls or unsigned thinking.
    if (text.trim()) this.#messages.push({ role: 'assistant', content: text });
    return { text, ending: complete ? 'complete' : message.stop_reason === 'refusal' ? 'refused' : 'cut-short' };
  }

  #startFromSummary({ content }: BetaMessage): void {
    if (!content.some((block) => block.type === 'compaction' && block.content)) {
      if (++this.#failedCompactions < MAX_TURN_ATTEMPTS) return;
      throw new SessionError('the session grew too long, and the model could not summarise it; run again');
    }
    this.#failedCompactions = 0;
    this.#cached = NOTHING_CACHED;
    this.#messages = [{ role: 'assistant', content }, userMessage([afterCompaction.trim()], { opening: false })];
  }

  async #runAll(calls: BetaToolUseBlock[], signal: AbortSignal): Promise<BetaToolResultBlockParam[]> {
    if (!this.spec.editing) return Promise.all(calls.map((call) => this.#run(call)));
    const results = [];
    for (const call of calls) {
      signal.throwIfAborted();
      results.push(await this.#run(call));
    }
    return results;
  }

  async #run(call: BetaToolUseBlock): Promise<BetaToolResultBlockParam> {
    const { text, failed } = await this.spec.callTool(call.name, call.input);
    return { type: 'tool_result', tool_use_id: call.id, content: text, ...(failed && { is_error: true }) };
  }

  /** The SDK retries a request that is refused outright. A stream that breaks or stalls is left to us. */
  async #turn(last: boolean, signal: AbortSignal): Promise<BetaMessage> {
    for (let attempt = 1; ; attempt++) {
      const outcome = await this.#request(last, signal);
      if ('message' in outcome) return outcome.message;
      signal.throwIfAborted();
      const failure = explainFailure(outcome.error, this.spec, this.credentialVariable);
      if (!outcome.connected || attempt === MAX_TURN_ATTEMPTS) throw failure;
      this.context.log.warn(
        `Claude's reply broke off, so that turn is sent again (attempt ${attempt + 1} of ${MAX_TURN_ATTEMPTS}).`,
      );
      await sleep(500 * 2 ** (attempt - 1), undefined, { signal });
    }
  }

  async #request(
    last: boolean,
    signal: AbortSignal,
  ): Promise<{ message: BetaMessage } | { error: unknown; connected: boolean }> {
    const { budget } = this.context;
    const params = { ...this.#params, messages: [...this.#messages] };
    const bytes = budget.limit > 0 ? Buffer.byteLength(JSON.stringify(params)) : 0;
    const sent = Date.now();
    const cached = sent < this.#cached.until ? this.#cached : NOTHING_CACHED;
    const input = { cacheRead: cached.tokens, cacheWrite: estimateTokens(bytes - cached.bytes) };
    const allowance = await budget.allow(this.spec.tier.model, input, MAX_OUTPUT_TOKENS);
    const stream = this.client.beta.messages.stream(
      { ...params, max_tokens: allowance.outputTokens, ...(last && { tool_choice: { type: 'none' } }) },
      { signal, headers: { [PASS_HEADER]: this.spec.pass } },
    );
    let connected = false;
    let latest: BetaMessage | undefined;
    stream.on('connect', () => {
      connected = true;
    });
    stream.on('text', (delta) => this.spec.onText(delta));
    stream.on('streamEvent', (event, snapshot) => {
      latest = snapshot;
      if (event.type === 'message_start') this.spec.onAnswering();
    });
    const outcome = await stream.finalMessage().then(
      (message) => ({ message }),
      (error: unknown) => ({ error, connected }),
    );
    if (latest) {
      const tokens = tokensOf(latest);
      this.spec.onUsage(tokens);
      this.#cached = {
        tokens: tokens.input + tokens.cacheRead + tokens.cacheWrite,
        bytes,
        until: sent + CACHE_LIFE_MS,
      };
    }
    allowance.release();
    if (latest?.stop_reason === 'max_tokens' && allowance.outputTokens < MAX_OUTPUT_TOKENS) throw budget.exhausted();
    return outcome;
  }
}
