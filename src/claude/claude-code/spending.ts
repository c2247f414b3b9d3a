import type { BetaRawMessageStreamEvent, BetaUsage } from '@anthropic-ai/sdk/resources/beta/messages/messages';
import { sum } from '../../core/group.ts';
import { outputSoFar, tokensOf } from '../api/usage.ts';
import { type Allowance, type Budget, CACHE_LIFE_MS, MAX_OUTPUT_TOKENS } from '../budget.ts';
import type { ConversationSpec } from '../engine.ts';
import { plainModelId } from '../models.ts';
import { estimateTokens, promptTokens, type Tokens } from '../prices.ts';
import type { ModelUsage } from './events.ts';

type Kind = Exclude<keyof Tokens, 'cacheWriteHour'>;

/**
 * Meters one `claude` process and keeps it within the budget. It sends its requests itself, but it cannot send the
 * next one before it has a message or tool results from us, so those wait for an allowance.
 */
export class Spending {
  /** The last to reply: Claude Code follows its own pins, and falls back after a refusal. */
  model: string;
  readonly #recorded = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  #allowance: Promise<Allowance> | undefined;
  #reply: { usage: BetaUsage; since: number; unmeteredBytes?: number; ended: Promise<void>; end(): void } | undefined;
  #contextTokens = 0;
  #cachedUntil = 0;
  #closed = false;

  constructor(
    private readonly spec: Pick<ConversationSpec, 'tier' | 'onUsage'>,
    private readonly budget: Budget,
  ) {
    this.model = spec.tier.model;
  }

  /** Resolves to the output tokens that the next request may use, which sends `bytes` more than the last. */
  async beforeRequest(bytes: number): Promise<number> {
    // Claude Code starts a tool while the reply that calls it is still arriving.
    if (this.budget.limit > 0) await this.#reply?.ended;
    const cacheRead = Date.now() < this.#cachedUntil ? this.#contextTokens : 0;
    return this.#reserve({ cacheRead, cacheWrite: this.#contextTokens - cacheRead + estimateTokens(bytes) });
  }

  async observe(event: BetaRawMessageStreamEvent): Promise<void> {
    if (event.type === 'message_start') {
      if (this.#reply) this.endReply();
      let end = (): void => {};
      const ended = new Promise<void>((resolve) => (end = resolve));
      this.#reply = { usage: event.message.usage, since: Date.now(), unmeteredBytes: 0, ended, end };
      const { model, alias } = this.spec.tier;
      const replying = plainModelId(event.message.model);
      this.model = replying && (alias || replying !== plainModelId(model)) ? replying : model;
      this.#cachedUntil = Date.now() + CACHE_LIFE_MS;
      // A request of its own making, such as a retry, has no allowance yet.
      await this.#reserve(tokensOf(event.message));
    } else if (event.type === 'content_block_delta' && this.#reply) {
      this.#reply.unmeteredBytes =
        (this.#reply.unmeteredBytes ?? 0) + Object.values(event.delta).slice(1).join('').length;
    } else if (event.type === 'message_delta' && this.#reply) {
      this.#reply.unmeteredBytes = undefined;
      Object.assign(this.#reply.usage, Object.fromEntries(Object.entries(event.usage).filter(([, n]) => n !== null)));
    } else if (event.type === 'message_stop') {
      this.endReply();
    }
  }

  /** Records the reply as far as it came, and frees its allowance. */
  endReply(): void {
    if (this.#reply) {
      const tokens = tokensOf(this.#reply);
      const { unmeteredBytes, since } = this.#reply;
      if (unmeteredBytes !== undefined)
        tokens.output = Math.max(tokens.output, outputSoFar(unmeteredBytes, since, MAX_OUTPUT_TOKENS));
      this.#record(tokens);
      this.#contextTokens = promptTokens(tokens) + tokens.output;
      this.#reply.end();
    }
    this.#allowance?.then(({ release }) => release()).catch(() => {});
    this.#reply = undefined;
    this.#allowance = undefined;
  }

  /** Records what Claude Code spent without showing it, as when it compacts. */
  reconcile(usage: Record<string, ModelUsage> = {}): void {
    this.endReply();
    const unseen = (field: keyof ModelUsage, kind: Kind): number =>
      Math.max(0, sum(Object.values(usage), (model) => model[field]) - this.#recorded[kind]);
    const tokens = {
      input: unseen('inputTokens', 'input'),
      output: unseen('outputTokens', 'output'),
      cacheRead: unseen('cacheReadInputTokens', 'cacheRead'),
      cacheWrite: unseen('cacheCreationInputTokens', 'cacheWrite'),
    };
    if (Object.values(tokens).some(Boolean)) this.#record(tokens);
  }

  /** A tool call that outlives the process must not hold money. */
  close(): void {
    this.#closed = true;
    this.endReply();
  }

  async #reserve(input: Partial<Tokens>): Promise<number> {
    if (this.#closed) return 0;
    this.#allowance ??= this.budget.allow(this.model, input, MAX_OUTPUT_TOKENS);
    return (await this.#allowance).outputTokens;
  }

  #record(tokens: Tokens): void {
    for (const kind of Object.keys(this.#recorded) as Kind[]) this.#recorded[kind] += tokens[kind];
    this.spec.onUsage(tokens, this.model);
  }
}
