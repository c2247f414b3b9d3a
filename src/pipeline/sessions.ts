import pLimit from 'p-limit';
import type * as z from 'zod';
import { Cache } from '../cache/cache.ts';
import type { Reply } from '../claude/engine.ts';
import type { Tier } from '../claude/models.ts';
import { inputSchemaOf, runTool, type Tool, type ToolResult } from '../claude/tools/tool.ts';
import { groupBy } from '../core/group.ts';
import { keyOf } from '../core/hash.ts';
import { memoizedBy } from '../core/once.ts';
import { maskShapes, redactDeep } from '../core/redact.ts';
import { fill } from '../core/template.ts';
import type { Models } from './models.ts';
import type { CacheOptions } from './result-cache.ts';
import {
  blockWithoutNumbers,
  listingOf,
  renumber,
  resultWithoutNumbers,
  type Sighting,
  sightingsOf,
} from './reuse/line-numbers.ts';
import { Replay, type View } from './reuse/replay.ts';
import { concernedBy, differenceOf } from './reuse/revisit.ts';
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
  /** For a session whose answer quotes code, so that it outlives a shift of lines. */
  durable?: Durable;
  /** What follows the data, for a session whose instructions are shared with others. */
  task?: Prompt;
  tools: Tool[];
  schema: z.ZodType<T>;
}

export interface Durable extends View {
  /** Blocks that come before `data`. After a small edit to them, `revisit` asks whether the answer still holds. */
  background: string[];
  /** What the session is about, for that question. */
  paths: string[];
  /** Whatever of the background certainly bears on it. */
  keyed: unknown;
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
  /** What it cost. */
  usd?: number;
  /** Of a durable session: the keys of its background's blocks, its tree, and where it saw what it cites. */
  background?: string[];
  tree?: string;
  sightings?: (Sighting | null)[];
}

const KNOWLEDGE_TOOLS = ['read_pattern', 'read_memory', 'search_knowledge'];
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

  readonly #replay = new Replay();
  readonly #entries = new WeakMap<object, Promise<StoredSession | undefined>>();
  readonly #keptBlocks = new Set<string>();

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

  /** `scope` is what release 0.1.0 also had in each key, the wiki's commit. Its entries are found by it. */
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

  /** The cached answer, if the model would see the same today. */
  async stored<T>(session: ReadOnlySession<T>): Promise<T | undefined> {
    const stored = await this.#entryOf(session);
    if (!stored || stored.background?.join() !== session.durable?.background.map((block) => keyOf(block)).join())
      return undefined;
    this.models.meter.answered(session.tier.model, stored.model ?? session.tier.model);
    this.models.meter.reused(stored.usd);
    return session.schema.parse(stored.answer);
  }

  /** Keeps the answers of those sessions whose background has changed in a way that does not concern them. */
  async revisit(sessions: ReadOnlySession<unknown>[]): Promise<void> {
    const blockOf = memoizedBy(async (key: string) => this.cache.get<string>('sessions', key));
    const stale = await pLimit(CONCURRENT_SESSIONS).map(sessions, async (session) => {
      const [stored, now] = [await this.#entryOf(session), session.durable?.background];
      if (!stored?.background || !now || stored.background.join() === now.map((block) => keyOf(block)).join())
        return [];
      const before = await Promise.all(stored.background.map(blockOf));
      const difference = before.includes(undefined) ? undefined : differenceOf(before.join('\n'), now.join('\n'));
      return difference === undefined ? [] : [{ session, stored, difference }];
    });
    const groups = [...groupBy(stale.flat(), ({ difference }) => difference)].map(async ([difference, group]) => {
      const parts = group.map(({ session, stored }) => ({
        paths: session.durable?.paths ?? [],
        answer: stored.answer,
      }));
      const tools = (group[0]?.session.tools ?? []).filter(
        ({ name }) => name === 'grep' || KNOWLEDGE_TOOLS.includes(name),
      );
      const concerned = await concernedBy(difference, parts, (asked) =>
        this.run({ ...asked, tools, tier: this.models.setup.tiers.finder }),
      );
      for (const [index, { session, stored }] of group.entries())
        if (!concerned.has(index)) await this.#store(session, stored);
    });
    await Promise.all(groups);
  }

  /** The entry, if each of its tool calls gives the same result today. */
  #entryOf(session: ReadOnlySession<unknown>): Promise<StoredSession | undefined> {
    const find = async (): Promise<StoredSession | undefined> => {
      const read = (scope: unknown): Promise<StoredSession | undefined> =>
        this.cache.get('sessions', this.#keyOf(session, scope));
      const stored = (await read(undefined)) ?? (this.scope && !session.durable ? await read(this.scope) : undefined);
      if (!stored || !session.schema.safeParse(stored.answer).success) return undefined;
      const { tools, durable } = session;
      if (durable && !stored.sightings) return undefined;
      const texts: (string | undefined)[] = [...session.data];
      for (const call of stored.trace) {
        const isSame = durable && stored.tree && (await this.#replay.isUnaffected(call, stored.tree, durable));
        const result = isSame ? undefined : await runTool(tools, call.tool, call.input);
        if (result && hashOf(call.tool, result, session) !== call.result) return undefined;
        texts.push(result && listingOf(call, result.text));
      }
      return stored.sightings ? { ...stored, ...renumber(stored.answer, stored.sightings, texts) } : stored;
    };
    const entry = this.#entries.get(session) ?? find();
    this.#entries.set(session, entry);
    return entry;
  }

  async #store(session: ReadOnlySession<unknown>, entry: StoredSession): Promise<void> {
    const { background, tree } = session.durable ?? {};
    for (const block of background ?? []) {
      const key = keyOf(block);
      if (this.#keptBlocks.has(key)) continue;
      this.#keptBlocks.add(key);
      await this.cache.put('sessions', key, maskShapes(block));
    }
    const stored = { ...entry, background: background?.map((block) => keyOf(block)), tree: tree?.id };
    this.#entries.set(session, Promise.resolve(stored));
    await this.cache.put('sessions', this.#keyOf(session), stored);
  }

  async #ask<T>(session: ReadOnlySession<T>): Promise<T> {
    const { pass, label, tier, tools, schema } = session;
    const input = [...(session.durable?.background ?? []), ...session.data].filter(Boolean);
    const claude = await this.models.claude();
    const onAnswering = await this.#takeTurn(schema, keyOf([tier, session.instructions.name, tools.length, input[0]]));
    const trace = new Map<string, { call: TracedCall; text: string }>();
    const onToolResult = (tool: string, input: unknown, result: ToolResult): void => {
      const call = { tool, input, result: hashOf(tool, result, session) };
      trace.set(keyOf(call), { call, text: listingOf(call, result.text) });
    };
    let model: string | undefined;
    const onReply = (reply: Reply): void => {
      model = reply.model === tier.model ? undefined : reply.model;
    };
    let usd = 0;
    const onCost = (cost: number): void => {
      usd += cost;
    };
    const instructions = promptText(session.instructions);
    const answer = await claude
      .ask({ pass, label, tier, tools, schema, instructions, onAnswering, onReply, onCost, onToolResult }, [
        ...input,
        promptText(session.task),
      ])
      .finally(onAnswering);
    const calls = [...trace.values()];
    const sightings =
      session.durable &&
      sightingsOf(redactDeep(answer, maskShapes), [...session.data, ...calls.map(({ text }) => text)]);
    await this.#store(session, { answer, trace: calls.map(({ call }) => call), model, usd, sightings });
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

  #keyOf(session: ReadOnlySession<unknown>, scope?: unknown): string {
    const { tier, tools, instructions, data, task, schema, durable } = session;
    const wording = this.byWording && [
      instructions.template,
      task?.template,
      tools.map(({ description }) => description),
      inputSchemaOf({ input: schema }),
    ];
    const names = tools.map((tool) => tool.name);
    const prefix = keyOf({
      engine: this.models.setup.engine,
      scope,
      tier: this.models.keyOf(tier),
      // The first page of its kind brings a tool, and that is a change of the background.
      tools: durable ? names.filter((name) => !KNOWLEDGE_TOOLS.includes(name)) : names,
      instructions: [instructions.name, instructions.values],
      data: durable ? [data.map(blockWithoutNumbers), durable.keyed] : data,
    });
    return keyOf({ prefix, task: task && [task.name, task.values], ...(wording && { wording }) });
  }
}

function hashOf(tool: string, result: ToolResult, { durable }: ReadOnlySession<unknown>): string {
  return keyOf(durable ? { ...result, text: resultWithoutNumbers(tool, result.text) } : result);
}
