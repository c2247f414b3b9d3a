import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Cache } from '../cache/cache.ts';
import { levelDirectory, locksDirectory } from '../cache/layout.ts';
import type { Tier } from '../claude/models.ts';
import { messageOf } from '../core/errors.ts';
import { keyOf } from '../core/hash.ts';
import { type KnowledgeSources, knowledgeKey } from './context/resolve.ts';
import type { Models } from './models.ts';
import type { Runtime } from './services.ts';

export interface CacheOptions {
  noCache: boolean;
  /** 0 is no limit. */
  cacheMaxAge: number;
}

export interface AnalysisRequest {
  command: string;
  /** For `cache list`. */
  subject: string;
  /** Everything else that shapes the result. Pass the very value that the work is done from. */
  inputs: unknown;
  models: Models;
  knowledge: KnowledgeSources;
}

/** Known before the key is, as in a CI job that restores no cache. */
export function isCertainMiss({ directories }: Runtime, { noCache }: CacheOptions): boolean {
  return noCache || !existsSync(levelDirectory(directories.cache, 'results'));
}

/** A read-only command's place in the result cache. */
export class ResultSlot<T> {
  readonly key: string;
  readonly cache: Cache;
  readonly #meter: Models['meter'];
  /** A plan has no sessions to be rebuilt from, so one that release 0.1.0 stored under its default effort is served. */
  readonly #releasedKey: string | undefined;

  constructor(
    private readonly runtime: Runtime,
    options: CacheOptions,
    { command, subject, inputs, models, knowledge }: AnalysisRequest,
  ) {
    this.#meter = models.meter;
    const { engine, tiers } = models.setup;
    const keyWith = (structure: Tier): string => {
      const keys = Object.entries({ ...tiers, structure }).map(([name, tier]) => [name, models.keyOf(tier)]);
      return keyOf({
        command,
        inputs,
        models: { engine, tiers: Object.fromEntries(keys) },
        knowledge: knowledgeKey(knowledge),
      });
    };
    this.key = keyWith(tiers.structure);
    if (command === 'elaborate' && tiers.structure.effort === 'low')
      this.#releasedKey = keyWith({ ...tiers.structure, effort: 'xhigh' });
    const keyed = !knowledge.wiki || knowledge.wiki.commit !== undefined;
    if (!keyed) runtime.log.info(`The cache is not used, because ${knowledge.wiki?.label} is no clean git checkout.`);
    const policy = { read: keyed && !options.noCache, write: keyed, maxAgeMs: options.cacheMaxAge };
    this.cache = new Cache(runtime.directories.cache, policy, { command, subject }, runtime.log);
  }

  async read(): Promise<T | undefined> {
    const stored =
      (await this.cache.entry<T>('results', this.key)) ??
      (this.#releasedKey ? await this.cache.entry<T>('results', this.#releasedKey) : undefined);
    this.#meter.reused(stored?.usd);
    return stored?.payload;
  }

  /** The stored result, or else a fresh one. Of identical runs at once, one computes and the others wait for it. */
  async obtain(
    compute: () => Promise<T>,
    worthKeeping: (result: T) => boolean = () => true,
  ): Promise<{ result: T; hit: boolean }> {
    const stored = await this.read();
    if (stored !== undefined) return { result: stored, hit: true };
    const release = this.cache.policy.read ? await this.#lock() : undefined;
    try {
      const awaited = await this.read();
      if (awaited !== undefined) return { result: awaited, hit: true };
      const before = this.#worth();
      const result = await compute();
      if (worthKeeping(result)) await this.cache.put('results', this.key, result, this.#worth() - before);
      return { result, hit: false };
    } finally {
      await release?.();
    }
  }

  /** What the run's answers have cost, now or earlier. */
  #worth(): number {
    const { spent_usd: spent, saved_usd: saved } = this.#meter.cost();
    return (spent ?? 0) + saved;
  }

  async #lock(): Promise<(() => Promise<void>) | undefined> {
    const { signal, log } = this.runtime;
    const { acquireLock } = await import('../cache/lock.ts');
    const onWait = (): void => log.info('An identical run is under way. Waiting for its result.');
    return acquireLock(join(locksDirectory(this.cache.root), this.key), { signal, onWait }).catch((error: unknown) => {
      signal.throwIfAborted();
      log.debug(`Going on without the cache's lock: ${messageOf(error)}`);
      return undefined;
    });
  }
}
