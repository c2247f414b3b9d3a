import type {
  BetaContentBlock,
  BetaMessage,
  BetaMessageParam,
  BetaToolResultBlockParam,
  BetaToolUseBlock,
} from '@anthropic-ai/sdk/resources/beta/messages/messages';
import { type Conversation, type ConversationSpec, type Reply, refusalReason, turnLimit } from '../engine.ts';
import { SessionError } from '../errors.ts';
import { estimateTokens, promptTokens } from '../prices.ts';
import { section } from '../prompt.ts';
import sessionPrompt from '../prompts/session.md';
import { TooLong } from './failure.ts';
import { type FixedParams, fixedParams, userMessage, withFallback, withLessEffort } from './request.ts';
import type { Sender } from './sender.ts';
import { tokensOf } from './usage.ts';

const afterCompaction = section(sessionPrompt, 'after-compaction');
const answerNow = section(sessionPrompt, 'answer-now');

const MAX_FAILED_COMPACTIONS = 3;
/** Of a context of a million tokens, this leaves room for the longest answer. */
const MAX_READING_TOKENS = 800_000;

/** The tool loop. It is not the SDK's, because each turn needs its own allowance from the budget and its own retry. */
export class ApiConversation implements Conversation {
  #params: FixedParams;
  #messages: BetaMessageParam[] = [];
  #failedCompactions = 0;
  /** What the first and the latest message asked, which must outlive a compaction. */
  #opening: string[] | undefined;
  #latest: string[] = [];
  /** It gets no more tools. */
  #mustAnswer = false;

  constructor(
    private readonly sender: Sender,
    private readonly spec: ConversationSpec,
  ) {
    this.#params = fixedParams(spec);
  }

  async send(blocks: string[], signal: AbortSignal): Promise<Reply> {
    this.#messages.push(userMessage(blocks, this.#messages.length === 0 ? this.spec : undefined));
    if (this.#opening) this.#latest = blocks;
    this.#opening ??= blocks;
    const start = this.#messages.length;
    const limit = turnLimit(this.spec);
    if (this.spec.editing) this.#mustAnswer = false;
    for (let turn = 1; turn <= limit; turn++) {
      if (turn === limit) this.#demandAnswer();
      const message = await this.#turnThatFits(start, signal);
      const content = served(message.content);
      const calls = content.filter((block) => block.type === 'tool_use');
      if (message.stop_reason === 'tool_use' && calls.length > 0) {
        const results = await this.#runAll(calls, signal);
        this.#messages.push({ role: 'assistant', content }, { role: 'user', content: results });
        const tokens = tokensOf(message);
        const next = promptTokens(tokens) + tokens.output + estimateTokens(JSON.stringify(results).length);
        if (next > MAX_READING_TOKENS && !this.spec.editing) this.#demandAnswer();
      } else if (message.stop_reason === 'compaction') {
        this.#startFromSummary(message);
      } else if (message.stop_reason === 'pause_turn') {
        this.#messages.push({ role: 'assistant', content });
      } else {
        return this.#finish({ ...message, content });
      }
    }
    throw new SessionError(`the model had not answered after ${limit} turns`);
  }

  async close(): Promise<void> {}

  /** A reading session that outgrows the context gives up its latest reads, back to message `start`, and answers. */
  async #turnThatFits(start: number, signal: AbortSignal): Promise<BetaMessage> {
    try {
      const message = await this.#turn(signal);
      if (message.stop_reason === 'model_context_window_exceeded') throw new TooLong(this.spec);
      return message;
    } catch (error) {
      if (!(error instanceof TooLong) || this.spec.editing || this.#messages.length < start + 2) throw error;
      this.#messages.splice(-2);
      this.#mustAnswer = false;
      this.#demandAnswer();
      return this.#turnThatFits(start, signal);
    }
  }

  /** The fallback is a beta that a gateway may lack, so it is asked for only once it is needed. */
  async #turn(signal: AbortSignal): Promise<BetaMessage> {
    const toolChoice = this.#mustAnswer && this.#params.tools && { tool_choice: { type: 'none' as const } };
    const message = await this.sender.send({ ...this.#params, ...toolChoice, messages: [...this.#messages] }, signal);
    if (message.stop_reason !== 'refusal' || this.#params.fallbacks) return message;
    this.#params = withFallback(this.#params);
    return this.#turn(signal).catch((error: unknown) => {
      if (error instanceof SessionError && error.constructor === SessionError) return message;
      throw error;
    });
  }

  #demandAnswer(): void {
    if (!this.#mustAnswer) this.#messages.push(userMessage([answerNow]));
    this.#mustAnswer = true;
  }

  #finish({ content, stop_reason, stop_details, model }: BetaMessage): Reply {
    if (stop_details?.type === 'refusal' || stop_reason === 'refusal') {
      const reason = refusalReason(stop_details?.type === 'refusal' ? stop_details : undefined);
      return { text: '', ending: 'refused', reason, model };
    }
    if (stop_reason === 'schema_enforcement_failed') return { text: '', ending: 'malformed', model };
    // Earlier blocks are remarks between its thoughts.
    const text = content.filter((block) => block.type === 'text').findLast((block) => block.text.trim())?.text ?? '';
    // Only the text is kept: the API rejects a history with unanswered tool calls or unsigned thinking.
    if (text) this.#messages.push({ role: 'assistant', content: text });
    if (stop_reason === 'end_turn' || stop_reason === 'stop_sequence') return { text, ending: 'complete', model };
    // Asked the same way, it would think its way to the same limit.
    this.#params = withLessEffort(this.#params);
    return { text, ending: 'cut-short', model };
  }

  #startFromSummary({ content }: BetaMessage): void {
    if (!content.some((block) => block.type === 'compaction' && block.content)) {
      if (++this.#failedCompactions < MAX_FAILED_COMPACTIONS) return;
      throw new SessionError('the session grew too long, and the model could not summarise it; run again');
    }
    this.#failedCompactions = 0;
    this.sender.forgetCache();
    this.#messages = [
      { role: 'assistant', content },
      userMessage([...(this.#opening ?? []), ...this.#latest, afterCompaction]),
    ];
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
}

/** Without what a model wrote before it declined. The block that marks the hand-over must be sent back. */
function served(content: BetaContentBlock[]): BetaContentBlock[] {
  const handOver = content.findLastIndex(({ type }) => type === 'fallback');
  return content.filter(({ type }, index) => index > handOver || type === 'fallback');
}
