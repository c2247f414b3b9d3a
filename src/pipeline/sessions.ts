import pLimit from 'p-limit';
import type * as z from 'zod';
import { Cache } from '../cache/cache.ts';
import type { Reply } from '../claude/engine.ts';
import type { Tier } from '../claude/models.ts';
import { inputSchemaOf, runTool, type Tool, type ToolResult } from '../claude/tools/tool.ts';
import { keyOf } from '../core/hash.ts';
import { fill } from '../core/template.ts';
import type { Models } from './models.ts';
import type { CacheOptions } from './result-cache.ts';
import type { Runtime } from './services.ts';

/** A template and what fills it. Keys hold the name and the values, so rewording a template keeps old entries. */
export interface Prompt {
  name: string;
  template: string;
  values?: Record<string, string>;
}

export interface ReadOnlySession<T> {
  pass: string;
  label?: string;
  tier: Tier;
  instructions: Prompt;
  /** Delimited data, from stable to specific. */
  data: string[];
  /** What follows the data, for a session whose instructions are shared with others. */
  task?: Prompt;
  tools: Tool[];
  schema: z.ZodType<T>;
}

interface TracedCall {
  tool: string;
  input: unknown;
  result: string;
}

interface StoredSession {
  answer: unknown;
  trace: TracedCall[];
  /** If another answered than was asked. */
  model?: string;
}

const CONCURRENT_SESSIONS = 4;
/** For commands with no cache flags: how long a run that stopped can go on without paying again. */
const RESUMABLE_FOR_MS = 7 * 24 * 3_600_000;

export function promptText(prompt: Prompt | undefined): string {
  return prompt ? fill(prompt.template, prompt.values ?? {}) : '';
}

/** Runs read-only sessions through the session cache. */
export class Sessions {
  readonly #limit = pLimit(CONCURRENT_SESSIONS);
  /** By answer schema and prefix, which the prompt cache goes by: settles once the first such session is being answered. */
  readonly #leaders = new Map<z.ZodType, Map<string, Promise<void>>>();

  #asked = 0;
  #reused = 0;

  /** For a command whose result is not cached, only its sessions. `subject` is for `cache list`. */
  static open(
    { directories, log }: Runtime,
    models: Models,
    { scope, byWording, ...owner }: { command: string; subject: string; scope: unknown; byWording?: boolean },
    { noCache, cacheMaxAge }: CacheOptions = { noCache: false, cacheMaxAge: RESUMABLE_FOR_MS },
  ): Sessions {
    const policy = { read: !noCache, write: true, maxAgeMs: cacheMaxAge };
    return new Sessions(models, new Cache(directories.cache, policy, owner, log), scope, byWording);
  }

  /** `scope` is whatever else every key must hold, such as the wiki's commit. */
  constructor(
    private readonly models: Models,
    private readonly cache: Cache,
    private readonly scope: unknown,
    /** For measuring prompts: a reworded one is then asked again. */
    private readonly byWording = false,
  ) {}

  get wereAllReused(): boolean {
    return this.#asked > 0 && this.#asked === this.#reused;
  }

  run<T>(session: ReadOnlySession<T>): Promise<{ answer: T; reused: boolean }> {
    this.#asked++;
    return this.#limit(async () => {
      const stored = await this.stored(session);
      if (stored !== undefined) this.#reused++;
      return stored === undefined
        ? { answer: await this.#ask(session), reused: false }
        : { answer: stored, reused: true };
    });
  }

  /** The cached answer, if each of its tool calls gives the same result today: the model would see the same bytes. */
  async stored<T>(session: ReadOnlySession<T>): Promise<T | undefined> {
    const stored = await this.cache.get<StoredSession>('sessions', this.#keys(session).whole);
    const answer = stored && session.schema.safeParse(stored.answer);
    if (!stored || !answer?.success) return undefined;
    for (const call of stored.trace) {
      if (hashOf(await runTool(session.tools, call.tool, call.input)) !== call.result) return undefined;
    }
    this.models.meter.answered(session.tier.model, stored.model ?? session.tier.model);
    return answer.data;
  }

  async #ask<T>(session: ReadOnlySession<T>): Promise<T> {
    const { pass, label, tier, tools, schema } = session;
    const keys = this.#keys(session);
    const claude = await this.models.claude();
    const onAnswering = await this.#takeTurn(schema, keys.prefix);
    const trace = new Map<string, TracedCall>();
    const onToolResult = (tool: string, input: unknown, result: ToolResult): void => {
      const call = { tool, input, result: hashOf(result) };
      trace.set(keyOf(call), call);
    };
    let model: string | undefined;
    const onReply = (reply: Reply): void => {
      model = reply.model === tier.model ? undefined : reply.model;
    };
    const instructions = promptText(session.instructions);
    const answer = await claude
      .ask({ pass, label, tier, tools, schema, instructions, onAnswering, onReply, onToolResult }, [
        ...session.data,
        promptText(session.task),
      ])
      .finally(onAnswering);
    await this.cache.put<StoredSession>('sessions', keys.whole, { answer, trace: [...trace.values()], model });
    return answer;
  }

  /** Sessions with one prefix wait for the first, and then read its prompt cache instead of each writing their own. */
  async #takeTurn(schema: z.ZodType, prefix: string): Promise<() => void> {
    const leaders = this.#leaders.get(schema) ?? new Map<string, Promise<void>>();
    this.#leaders.set(schema, leaders);
    const leader = leaders.get(prefix);
    let onAnswering = (): void => {};
    if (leader) await leader;
    else leaders.set(prefix, new Promise((resolve) => (onAnswering = resolve)));
    return onAnswering;
  }

  #keys({ tier, tools, instructions, data, task, schema }: ReadOnlySession<unknown>): {
    prefix: string;
    whole: string;
  } {
    const wording = this.byWording && [
      instructions.template,
      task?.template,
      tools.map(({ description }) => description),
      inputSchemaOf({ input: schema }),
    ];
    const prefix = keyOf({
      engine: this.models.setup.engine,
      scope: this.scope,
      tier: this.models.keyOf(tier),
      tools: tools.map((tool) => tool.name),
      instructions: [instructions.name, instructions.values],
      data,
    });
    return { prefix, whole: keyOf({ prefix, task: task && [task.name, task.values], ...(wording && { wording }) }) };
  }
}

function hashOf(result: ToolResult): string {
  return keyOf(result);
}
