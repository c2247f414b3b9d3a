import type * as z from 'zod';
import { messageOf } from '../core/errors.ts';
import type { Log, Progress } from '../core/log.ts';
import { redactDeep } from '../core/redact.ts';
import type { Secrets } from '../core/secrets.ts';
import { fill } from '../core/template.ts';
import { formatDuration, oneLine, truncate } from '../core/text.ts';
import { readAnswer } from './answer.ts';
import type { Conversation, Engine, Reply } from './engine.ts';
import { SessionError } from './errors.ts';
import type { Meter } from './meter.ts';
import type { Tier } from './models.ts';
import { section } from './prompt.ts';
import sessionPrompt from './prompts/session.md';
import { describeCall, runTool, type Tool, type ToolResult } from './tools/tool.ts';
import type { Transcript } from './transcript.ts';

const askAgain = section(sessionPrompt, 'ask-again');

const MAX_REPLIES = 3;

export interface SessionSpec<T> {
  /** Its row in the usage table. */
  pass: string;
  /** Its line in the progress display, when a pass has several sessions. */
  label?: string;
  tier: Tier;
  instructions: string;
  tools: Tool[];
  schema: z.ZodType<T>;
  /** Its tools change things: calls run in order, it may take many more turns, and it outlives the context window. */
  editing?: boolean;
  /** It waits for another session between its messages. */
  waits?: boolean;
  /** Ends this session alone. */
  signal?: AbortSignal;
  /** Its answer is work in progress, such as a plan's commands, where a test's dummy token must stay. */
  mayHoldDummies?: boolean;
  /** For each `ask`, in place of `--claude-timeout`. */
  timeoutMs?: number;
  onAnswering?(): void;
  onReply?(reply: Reply): void;
  onCost?(usd: number): void;
  onToolResult?(name: string, input: unknown, result: ToolResult): void;
}

export interface SessionContext {
  engine: Engine;
  meter: Meter;
  log: Log;
  progress: Progress;
  secrets: Secrets;
  signal: AbortSignal;
  timeoutMs: number;
  showOutput: boolean;
  transcript?: Transcript;
  /** Corrects the form of an answer; undefined when it cannot. */
  repair?<T>(text: string, problem: string, schema: z.ZodType<T>): Promise<T | undefined>;
}

/** One conversation with a model, on any engine. Each `ask` ends in a valid answer or a SessionError. */
export class Session<T> {
  readonly #conversation: Conversation;
  readonly #label: string;
  #unfinishedLine = '';

  constructor(
    private readonly spec: SessionSpec<T>,
    private readonly context: SessionContext,
  ) {
    const { pass, tier, instructions, tools, schema, editing } = spec;
    this.#label = spec.label ?? pass;
    context.transcript?.({ type: 'session', pass, ...tier, instructions });
    this.#conversation = context.engine.open({
      pass,
      tier,
      instructions,
      tools,
      schema,
      editing,
      waits: editing || spec.waits,
      callTool: (name, input) => this.#callTool(name, input),
      onAnswering: () => spec.onAnswering?.(),
      onText: (delta) => this.#show(delta),
      onUsage: (tokens, model) => {
        const usd = context.meter.record(pass, model, tokens);
        spec.onCost?.(usd);
      },
    });
    context.meter.sessionStarted(pass);
  }

  /** `input` goes from stable to specific; empty blocks are dropped. */
  async ask(input: string[]): Promise<T> {
    const { progress, secrets } = this.context;
    const signal = this.spec.signal ? AbortSignal.any([this.context.signal, this.spec.signal]) : this.context.signal;
    const timeoutMs = this.spec.timeoutMs ?? this.context.timeoutMs;
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), Math.min(timeoutMs, 2 ** 31 - 1));
    progress.sessionStarted(this.#label);
    try {
      const answer = await this.#untilValid(input, AbortSignal.any([signal, deadline.signal]));
      // Here, before a renderer escapes or cuts a secret out of recognition.
      return redactDeep(answer, this.spec.mayHoldDummies ? secrets.maskOwn : secrets.redact);
    } catch (error) {
      signal.throwIfAborted();
      const fix = this.spec.timeoutMs === undefined ? '; raise --claude-timeout' : '';
      const failure = deadline.signal.aborted
        ? new SessionError(`the model had not answered after ${formatDuration(timeoutMs)}${fix}`)
        : error;
      this.context.transcript?.({ type: 'error', message: messageOf(failure) });
      throw failure;
    } finally {
      clearTimeout(timer);
      progress.sessionEnded(this.#label);
    }
  }

  close(): Promise<void> {
    return this.#conversation.close();
  }

  async #untilValid(input: string[], signal: AbortSignal): Promise<T> {
    const { schema } = this.spec;
    let blocks = input;
    for (let replies = 1; ; replies++) {
      const reply = await this.#send(blocks, signal);
      if (reply.ending === 'refused') {
        const reason = reply.reason ? ` (${truncate(oneLine(reply.reason), 300)})` : '';
        throw new SessionError(`the model declined to answer${reason}; try another --claude-model`);
      }
      this.context.meter.answered(this.spec.tier.model, reply.model);
      this.spec.onReply?.(reply);
      const reading = readAnswer(reply, schema);
      if ('answer' in reading) return reading.answer;
      if (replies === MAX_REPLIES) {
        throw new SessionError(
          `the model gave no usable answer in ${MAX_REPLIES} tries (${reading.problem}); run again`,
        );
      }
      this.context.log.debug(`${this.#label}: the answer was not usable: ${reading.problem}`);
      const repaired = reading.repairable
        ? await this.context.repair?.(reply.text, reading.problem, schema)
        : undefined;
      if (repaired !== undefined) return repaired;
      blocks = [fill(askAgain, { problem: reading.problem })];
    }
  }

  async #send(input: string[], signal: AbortSignal): Promise<Reply> {
    const blocks = input.filter((block) => block.trim()).map((block) => this.#forModel(block));
    this.context.transcript?.({ type: 'input', blocks });
    const reply = await this.#conversation.send(blocks, signal);
    this.#show('\n');
    this.context.transcript?.({ type: 'reply', ...reply });
    return reply;
  }

  async #callTool(name: string, input: unknown): Promise<ToolResult> {
    const { meter, progress, transcript } = this.context;
    const summary = describeCall(name, input);
    meter.toolCalled(this.spec.pass);
    progress.toolCalled(this.#label, summary);
    this.#show(`\n> ${summary}\n`);
    const result = await runTool(this.spec.tools, name, input);
    this.spec.onToolResult?.(name, input, result);
    transcript?.({ type: 'tool', name, input, ...result });
    return { ...result, text: this.#forModel(result.text) };
  }

  /** The API rejects half a surrogate pair, which cutting text can leave. */
  #forModel(text: string): string {
    return this.context.secrets.redact(text).toWellFormed();
  }

  /** Whole lines only: sessions run side by side, and a secret may span two deltas. */
  #show(text: string): void {
    if (!this.context.showOutput) return;
    const lines = (this.#unfinishedLine + text).split('\n');
    this.#unfinishedLine = lines.pop() ?? '';
    for (const line of lines.filter(Boolean)) this.context.log.info(`[${this.#label}] ${line}`);
  }
}
