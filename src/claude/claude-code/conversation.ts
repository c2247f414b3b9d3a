import type { BetaRawMessageStreamEvent } from '@anthropic-ai/sdk/resources/beta/messages/messages';
import { sum } from '../../core/group.ts';
import { inBackground } from '../../core/once.ts';
import { type Budget, MAX_OUTPUT_TOKENS } from '../budget.ts';
import { type Conversation, type ConversationSpec, type Reply, refusalReason, turnLimit } from '../engine.ts';
import { SessionError } from '../errors.ts';
import { section } from '../prompt.ts';
import sessionPrompt from '../prompts/session.md';
import { inputSchemaOf, type ToolResult } from '../tools/tool.ts';
import { Child } from './child.ts';
import { checkSystemEvent, replyOf } from './events.ts';
import { prepareLaunch, type Setup } from './launch.ts';
import { Spending } from './spending.ts';
import { serveTools, type ToolServer } from './tool-server.ts';

const afterCompaction = section(sessionPrompt, 'after-compaction');
const answerNow = section(sessionPrompt, 'answer-now');

/** At its limit of turns Claude Code ends with no answer, so the tools close a little before. */
const TURNS_TO_ANSWER = 5;

/** One `claude` process, started by the first message and kept for further ones. */
export class ClaudeCodeConversation implements Conversation {
  readonly #spending: Spending;
  /** Aborted, with the reason, once the conversation cannot go on. */
  readonly #over = new AbortController();
  readonly #failure = new Promise<never>((_, reject) => {
    this.#over.signal.addEventListener('abort', () => reject(this.#over.signal.reason));
  });
  #child: Child | undefined;
  #server: ToolServer | undefined;
  #outputTokens = MAX_OUTPUT_TOKENS;
  #turns = 0;
  #refusal = '';
  /** The first message and the latest, which must outlive a compaction. */
  #asked: string[][] = [];
  #isCompacted = false;

  constructor(
    private readonly setup: Setup,
    private readonly spec: ConversationSpec,
    private readonly budget: Budget,
  ) {
    this.#spending = new Spending(spec, budget);
    inBackground(this.#failure);
  }

  async send(blocks: string[], signal: AbortSignal): Promise<Reply> {
    const abort = (): void => this.#over.abort(signal.reason);
    signal.addEventListener('abort', abort);
    try {
      signal.throwIfAborted();
      this.#over.signal.throwIfAborted();
      return await Promise.race([this.#failure, this.#exchange(blocks)]);
    } catch (error) {
      await this.close();
      throw error;
    } finally {
      signal.removeEventListener('abort', abort);
    }
  }

  async close(): Promise<void> {
    this.#over.abort(new SessionError('the session with Claude Code has ended; run again'));
    await this.#child?.stop();
    this.#server?.close();
    this.#spending.close();
  }

  async #exchange(blocks: string[]): Promise<Reply> {
    const texts = this.#child ? blocks : [...blocks, ...this.#fixedTexts()];
    const outputTokens = await this.#spending.beforeRequest(sum(texts, (text) => Buffer.byteLength(text)));
    const child = this.#child ?? (await this.#start(outputTokens));
    this.#turns = 0;
    this.#asked = [...this.#asked.slice(0, 1), blocks];
    child.send(blocks);
    for (;;) {
      const event = await child.next();
      this.#over.signal.throwIfAborted();
      this.#isCompacted ||= event.type === 'system' && event.subtype === 'compact_boundary';
      if (event.type === 'system') checkSystemEvent(event);
      else if (event.type === 'stream_event') await this.#observe(event.event);
      else {
        this.#spending.reconcile(event.modelUsage);
        const reply = replyOf(event, this.#spending.model, this.#refusal);
        this.spec.onText(`\n${reply.text}`);
        return reply;
      }
    }
  }

  #fixedTexts(): string[] {
    const { instructions, tools } = this.spec;
    return [instructions, ...tools.map((tool) => tool.description + JSON.stringify(inputSchemaOf(tool)))];
  }

  async #start(outputTokens: number): Promise<Child> {
    this.#outputTokens = outputTokens;
    this.#server = await serveTools({ ...this.spec, callTool: (name, input) => this.#callTool(name, input) });
    if (this.#over.signal.aborted) this.#server.close();
    this.#over.signal.throwIfAborted();
    this.#child = new Child(prepareLaunch(this.setup, this.spec, this.#server, outputTokens));
    return this.#child;
  }

  async #observe(event: BetaRawMessageStreamEvent): Promise<void> {
    if (event.type === 'message_start') {
      this.#turns++;
      this.spec.onAnswering();
    }
    if (event.type === 'message_delta' && event.delta.stop_details?.type === 'refusal')
      this.#refusal = refusalReason(event.delta.stop_details);
    if (event.type === 'content_block_delta' && event.delta.type === 'text_delta') this.spec.onText(event.delta.text);
    await this.#spending.observe(event);
    const cutShort = event.type === 'message_delta' && event.delta.stop_reason === 'max_tokens';
    if (cutShort && this.#outputTokens < MAX_OUTPUT_TOKENS) throw this.budget.exhausted();
  }

  async #callTool(name: string, input: unknown): Promise<ToolResult> {
    try {
      this.#over.signal.throwIfAborted();
      const { text, failed } =
        this.#turns > turnLimit(this.spec) - TURNS_TO_ANSWER
          ? { text: answerNow, failed: true }
          : await this.spec.callTool(name, input);
      // A tool's result is the only way into a turn that is under way.
      const recalled = this.#isCompacted && this.spec.editing ? [...this.#asked.flat(), afterCompaction] : [];
      this.#isCompacted = false;
      const result = { text: [text, ...recalled].join('\n\n'), failed };
      await this.#spending.beforeRequest(Buffer.byteLength(result.text));
      return result;
    } catch (error) {
      this.#over.abort(error);
      // Any answer, even an error, would have Claude Code send one more request.
      await this.#child?.stop();
      throw error;
    }
  }
}
