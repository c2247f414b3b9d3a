import { join } from 'node:path';
import { Cache } from '../cache/cache.ts';
import { locksDirectory } from '../cache/layout.ts';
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

/** A read-only command's place in the result cache. */
export class ResultSlot<T> {
  readonly key: string;
  readonly cache: Cache;

  constructor(
    private readonly runtime: Runtime,
    options: CacheOptions,
    { command, subject, inputs, models, knowledge }: AnalysisRequest,
  ) {
    const { engine, tiers } = models.setup;
    // How hard an answer's form is repaired is no reason to pay again. Stored keys hold this value.
    const structure: Tier = { ...tiers.structure, effort: 'xhigh' };
    const tierKeys = Object.fromEntries(
      Object.entries({ ...tiers, structure }).map(([name, tier]) => [name, models.keyOf(tier)]),
    );
    this.key = keyOf({ command, inputs, models: { engine, tiers: tierKeys }, knowledge: knowledgeKey(knowledge) });
    const keyed = !knowledge.wiki || knowledge.wiki.commit !== undefined;
    if (!keyed) runtime.log.info(`The cache is not used, because ${knowledge.wiki?.label} is no clean git checkout.`);
    const policy = { read: keyed && !options.noCache, write: keyed, maxAgeMs: options.cacheMaxAge };
    this.cache = new Cache(runtime.directories.cache, policy, { command, subject }, runtime.log);
  }

  read(): Promise<T | undefined> {
    return this.cache.get<T>('results', this.key);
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
      const result = await compute();
      if (worthKeeping(result)) await this.cache.put('results', this.key, result);
      return { result, hit: false };
    } finally {
      await release?.();
    }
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
