import type { IncomingMessage, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Loopback, listen, send } from '../http.ts';
import { check, errorBody, Rejection } from './errors.ts';
import { PromptCache, tokensIn } from './prompt-cache.ts';
import { fit, type Reply } from './replies.ts';
import { ModelRequest } from './request.ts';
import { sendMessage } from './stream.ts';
import { defaultLimits, validateRequest } from './validate.ts';

export type Script = (request: ModelRequest) => Reply | undefined | Promise<Reply | undefined>;

export class ScriptedClaude {
  url = '';
  readonly apiKey = 'sk-ant-api03-dummy-key-for-the-scripted-api';
  readonly limits = defaultLimits();
  /** The requests that passed validation, in order of arrival. */
  readonly requests: ModelRequest[] = [];
  readonly rejections: string[] = [];
  readonly #expected: RegExp[] = [];
  readonly #failures: string[] = [];
  readonly #queue: (Reply | Script)[] = [];
  readonly #cache = new PromptCache();
  #handler: Script | undefined;
  #server: Loopback | undefined;

  static async start(): Promise<ScriptedClaude> {
    const claude = new ScriptedClaude();
    claude.#server = await listen(claude.#serve.bind(claude), (error) => claude.#failures.push(`${error.stack}`));
    claude.url = claude.#server.url;
    return claude;
  }

  async close(): Promise<void> {
    const server = this.#server;
    this.#server = undefined;
    await server?.close();
  }

  /** Each entry answers one request. The queue goes before the handler. */
  queue(...replies: (Reply | Script)[]): void {
    this.#queue.push(...replies);
  }

  handle(handler: Script): void {
    this.#handler = handler;
  }

  /** Declares that at least one request will be rejected with a matching `<status> <message>`. */
  expectRejection(pattern: RegExp): void {
    this.#expected.push(pattern);
  }

  /** The requests that opened a session. */
  get sessions(): ModelRequest[] {
    return this.requests.filter((request) => request.turn === 1);
  }

  /** Any entry fails the test. */
  get problems(): string[] {
    const unasked = this.rejections.filter((text) => !this.#expected.some((pattern) => pattern.test(text)));
    const missing = this.#expected.filter((pattern) => !this.rejections.some((text) => pattern.test(text)));
    return [
      ...this.#failures,
      ...unasked.map((text) => `The Messages API rejected a request: ${text}`),
      ...missing.map((pattern) => `No request was rejected with ${pattern}`),
    ];
  }

  async #serve(incoming: IncomingMessage, raw: Buffer, response: ServerResponse): Promise<void> {
    // Claude Code warms up its connection with a HEAD request.
    if (incoming.method === 'HEAD') return send(response, { status: 200 });
    try {
      this.#admit(incoming, raw);
    } catch (error) {
      if (!(error instanceof Rejection)) throw error;
      this.rejections.push(`${error.status} ${error.message}`);
      return send(response, { status: error.status, body: errorBody(error.status, error.message) });
    }
    await this.#answer(new ModelRequest(raw.toString(), incoming.headers), response);
  }

  #admit({ method, url = '', headers }: IncomingMessage, raw: Buffer): void {
    check(method === 'POST' && url.split('?')[0] === '/v1/messages', `Not found: ${method} ${url}`, 404);
    const known = headers['x-api-key'] === this.apiKey || headers.authorization === `Bearer ${this.apiKey}`;
    check(known, 'invalid x-api-key', 401);
    check(headers['anthropic-version'], 'anthropic-version: header is required');
    validateRequest(raw, this.limits, String(headers['anthropic-beta'] ?? '').match(/[\w-]+/g) ?? []);
  }

  async #answer(request: ModelRequest, response: ServerResponse): Promise<void> {
    const number = this.requests.push(request);
    const cached = this.#cache.lookUp(request);
    const script = this.#queue.shift() ?? this.#handler;
    const scripted = typeof script === 'function' ? await script(request) : script;
    if (!scripted) {
      const ending = JSON.stringify(request.lastUserText.slice(-300));
      throw new Error(`Unscripted request ${number} (${request.model}, turn ${request.turn}), ending in ${ending}`);
    }
    if (scripted.stopReason === 'compaction' && !request.pausesAfterCompaction) {
      throw new Error(`Request ${number} did not ask for the compaction that its script gives`);
    }
    const reply = fit(scripted, request);
    if (reply.delayMs) await sleep(reply.delayMs, undefined, { ref: false });
    if (reply.http) return send(response, reply.http);
    cached.store();
    const output_tokens = tokensIn(Buffer.byteLength(JSON.stringify(reply.content)));
    request.usage = { ...cached.usage, output_tokens, ...reply.usage };
    sendMessage(response, request, reply, `msg_${number}`);
  }
}
