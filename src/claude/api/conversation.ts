import { setTimeout as sleep } from 'node:timers/promises';
import type Anthropic from '@anthropic-ai/sdk';
import type {
  BetaMessage,
  BetaMessageParam,
  BetaToolResultBlockParam,
  BetaToolUseBlock,
} from '@anthropic-ai/sdk/resources/beta/messages/messages';
import type { Conversation, ConversationSpec, EngineContext, Reply } from '../engine.ts';
import { SessionError } from '../errors.ts';
import { estimateTokens, type Tokens } from '../prices.ts';
import { explainFailure } from './failure.ts';
import { type FixedParams, fixedParams, userMessage } from './request.ts';

const MAX_OUTPUT_TOKENS = 64_000;
const MAX_TURN_ATTEMPTS = 3;
/** After this many turns the tools are withdrawn, so that a looping session still answers. */
const MAX_TURNS = 200;

/**
 * The tool loop. It drives the SDK's stream itself instead of its tool runner, because each turn needs its own
 * allowance from the budget and its own retry when the stream breaks.
 */
export class ApiConversation implements Conversation {
  readonly #params: FixedParams;
  readonly #messages: BetaMessageParam[] = [];
  /** The last answered request: its tokens are in the prompt cache. */
  #cached = { tokens: 0, bytes: 0 };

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
    for (let turn = 1; turn <= MAX_TURNS; turn++) {
      const message = await this.#turn(turn === MAX_TURNS, signal);
      const calls = message.content.filter((block) => block.type === 'tool_use');
      if (message.stop_reason === 'tool_use' && calls.length > 0) {
        this.#messages.push({ role: 'assistant', content: message.content });
        this.#messages.push({ role: 'user', content: await Promise.all(calls.map((call) => this.#run(call))) });
      } else if (message.stop_reason === 'pause_turn') {
        this.#messages.push({ role: 'assistant', content: message.content });
      } else {
        return this.#finish(message);
      }
    }
    throw new SessionError(`the model had not answered after ${MAX_TURNS} turns`);
  }

  async close(): Promise<void> {}

  #finish(message: BetaMessage): Reply {
    if (message.stop_reason === 'model_context_window_exceeded') {
      throw new SessionError("the session outgrew the model's context window; lower --partition-files");
    }
    const text = message.content.map((block) => (block.type === 'text' ? block.text : '')).join('');
    const complete = message.stop_reason === 'end_turn' || message.stop_reason === 'stop_sequence';
    // Only the text is kept: the API rejects a history with unanswered tool calls or unsigned thinking.
    if (text.trim()) this.#messages.push({ role: 'assistant', content: text });
    return { text, ending: complete ? 'complete' : message.stop_reason === 'refusal' ? 'refused' : 'cut-short' };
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
      const failure = explainFailure(outcome.error, this.spec.tier.model, this.credentialVariable);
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
    const input = { cacheRead: this.#cached.tokens, cacheWrite: estimateTokens(bytes - this.#cached.bytes) };
    const allowance = await budget.allow(this.spec.tier.model, input, MAX_OUTPUT_TOKENS);
    const stream = this.client.beta.messages.stream(
      { ...params, max_tokens: allowance.outputTokens, ...(last && { tool_choice: { type: 'none' } }) },
      { signal },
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
      this.#cached = { tokens: tokens.input + tokens.cacheRead + tokens.cacheWrite, bytes };
    }
    allowance.release();
    if (latest?.stop_reason === 'max_tokens' && allowance.outputTokens < MAX_OUTPUT_TOKENS) throw budget.exhausted();
    return outcome;
  }
}

function tokensOf({ usage }: BetaMessage): Tokens {
  return {
    input: usage.input_tokens,
    output: usage.output_tokens,
    cacheRead: usage.cache_read_input_tokens ?? 0,
    cacheWrite: usage.cache_creation_input_tokens ?? 0,
  };
}
