import { APIError } from '@anthropic-ai/sdk';
import type { BetaMessage, BetaMessageParam } from '@anthropic-ai/sdk/resources/beta/messages/messages';
import { retry } from '../../core/retry.ts';
import { formatDuration } from '../../core/text.ts';
import { CACHE_LIFE_MS, MAX_OUTPUT_TOKENS } from '../budget.ts';
import { type ConversationSpec, type EngineContext, PASS_HEADER } from '../engine.ts';
import { BudgetError } from '../errors.ts';
import { plainModelId } from '../models.ts';
import { estimateTokens, promptTokens } from '../prices.ts';
import type { ApiClient } from './client.ts';
import { explainFailure, needsRetention, waitAfter } from './failure.ts';
import type { FixedParams } from './request.ts';
import { declinedTokensOf, outputSoFar, tokensOf } from './usage.ts';

export type Request = FixedParams & { messages: BetaMessageParam[] };

const NOTHING_CACHED = { tokens: 0, bytes: 0, until: 0 };
/** The newest of each family that organisations with zero data retention may use. */
const WITHOUT_RETENTION: Record<string, string> = { opus: 'claude-opus-5-5', sonnet: 'claude-sonnet-5-5' };
/** The dearest model that Anthropic hands a declined request to. */
const DEAREST_FALLBACK = 'claude-opus-4-8';

/** Sends one conversation's requests: each within the budget, metered, and again if it fails for a passing reason. */
export class Sender {
  /** The last answered request: its tokens are in the prompt cache. */
  #cached = NOTHING_CACHED;
  #paid = false;
  #connected = false;

  /** `standIns` is shared by a run's sessions: by model, the one to ask instead. */
  constructor(
    private readonly client: ApiClient,
    private readonly spec: ConversationSpec,
    private readonly context: EngineContext,
    private readonly standIns: Map<string, string>,
  ) {}

  /** The message's `model` is the one to name and to pay. */
  async send(request: Request, signal: AbortSignal): Promise<BetaMessage> {
    const { log } = this.context;
    const explain = (error: unknown): Error => explainFailure(error, this.spec, this.client.variable);
    return retry(() => this.#attempt(request, signal), {
      signal,
      waitAfter: (error, failures) => {
        if (error instanceof BudgetError) throw error;
        if (failures === 1 && needsRetention(error) && this.#findStandIn()) return 0;
        const wait = waitAfter(error, failures, { connected: this.#connected, paid: this.#paid });
        if (wait === undefined) throw explain(error);
        const what = error instanceof APIError && error.status ? `Anthropic answered ${error.status}` : undefined;
        const cause = what ?? (this.#connected ? "Claude's reply broke off" : 'Anthropic did not answer');
        log.warn(`${cause}, so that turn is sent again in ${formatDuration(wait)} (attempt ${failures + 1}).`);
        return wait;
      },
    });
  }

  /** The next request shares no prefix with the last. */
  forgetCache(): void {
    this.#cached = NOTHING_CACHED;
  }

  #findStandIn(): boolean {
    const { model, alias = '' } = this.spec.tier;
    const standIn = WITHOUT_RETENTION[alias];
    if (!standIn) return false;
    if (!this.standIns.has(model))
      this.context.log.warn(`${model} needs data retention, which your organisation has off, so ${standIn} answers.`);
    this.standIns.set(model, standIn);
    return true;
  }

  async #attempt(request: Request, signal: AbortSignal): Promise<BetaMessage> {
    const { budget } = this.context;
    const model = this.standIns.get(request.model) ?? request.model;
    const bytes = budget.limit > 0 ? Buffer.byteLength(JSON.stringify(request)) : 0;
    const sent = Date.now();
    const cached = sent < this.#cached.until && !request.fallbacks ? this.#cached : NOTHING_CACHED;
    const cacheWrite = estimateTokens(Math.max(0, bytes - cached.bytes));
    const input = { cacheRead: cached.tokens, cacheWrite, cacheWriteHour: this.spec.waits ? cacheWrite : 0 };
    const { outputTokens, release } = await budget.allow(
      request.fallbacks ? DEAREST_FALLBACK : model,
      input,
      MAX_OUTPUT_TOKENS,
    );
    const stream = this.client.sdk.beta.messages.stream(
      { ...request, model, max_tokens: outputTokens },
      { signal, headers: { [PASS_HEADER]: this.spec.pass } },
    );
    let latest: BetaMessage | undefined;
    let heardSince = 0;
    this.#connected = false;
    stream.on('connect', () => {
      this.#connected = true;
    });
    stream.on('text', (delta) => this.spec.onText(delta));
    stream.on('streamEvent', (event, snapshot) => {
      latest = snapshot;
      heardSince ||= Date.now();
      if (event.type === 'message_start') this.spec.onAnswering();
    });
    // A gateway may answer under a name of its own, so only a fallback changes the name.
    const payeeOf = (message: BetaMessage): string => (request.fallbacks && plainModelId(message.model)) || model;
    try {
      const message = await stream.finalMessage();
      if (message.stop_reason === 'max_tokens' && outputTokens < MAX_OUTPUT_TOKENS) throw budget.exhausted();
      return { ...message, model: payeeOf(message) };
    } finally {
      if (latest) {
        const tokens = tokensOf(latest);
        if (!latest.stop_reason) {
          const written = Buffer.byteLength(JSON.stringify(latest.content));
          tokens.output = Math.max(tokens.output, outputSoFar(written, heardSince, outputTokens));
        }
        const declined = declinedTokensOf(latest);
        if (declined) this.spec.onUsage(declined, model);
        this.spec.onUsage(tokens, payeeOf(latest));
        this.#paid ||= Boolean(latest.stop_reason);
        // A prompt below the cache's minimum size is paid in full next time too.
        const isCached = tokens.cacheRead + tokens.cacheWrite > 0;
        this.#cached = isCached ? { tokens: promptTokens(tokens), bytes, until: sent + CACHE_LIFE_MS } : NOTHING_CACHED;
      }
      release();
    }
  }
}
