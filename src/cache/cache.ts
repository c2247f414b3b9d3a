import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { messageOf } from '../core/errors.ts';
import type { Log } from '../core/log.ts';
import { once } from '../core/once.ts';
import { type Entry, isSound, readEntry, writeEntry } from './entry.ts';
import { entryFile, type Level } from './layout.ts';

export interface CachePolicy {
  read: boolean;
  write: boolean;
  /** 0 or less is no limit. */
  maxAgeMs: number;
}

/** One run's view of the cache. A cache that cannot be read or written never fails the run. */
export class Cache {
  #warnedOfWrites = false;
  /** Before anything but reading a result, so that a hit does not pay for it. */
  readonly #maskOldEntries = once(async () => {
    const { maskStoredEntries } = await import('./mask-entries.ts');
    await maskStoredEntries(this.root).catch((error: unknown) => this.#warnOfWrites(error));
  });

  constructor(
    readonly root: string,
    readonly policy: CachePolicy,
    private readonly owner: { command: string; subject: string },
    private readonly log: Log,
  ) {}

  async get<T>(level: Level, key: string): Promise<T | undefined> {
    return (await this.entry<T>(level, key))?.payload;
  }

  async entry<T>(level: Level, key: string): Promise<Entry<T> | undefined> {
    if (!this.policy.read) return undefined;
    if (level === 'sessions') await this.#maskOldEntries();
    const file = entryFile(this.root, level, key);
    const existed = existsSync(file);
    const entry = await readEntry<T>(file);
    if (existed && !entry) {
      this.log.warn(`The cache entry ${key} is damaged, so it was dropped and counts as a miss.`);
      await rm(file, { force: true }).catch(() => {});
    }
    if (!entry || (level === 'results' && !isSound(entry))) return undefined;
    const { maxAgeMs } = this.policy;
    return maxAgeMs <= 0 || Date.now() - Date.parse(entry.writtenAt) <= maxAgeMs ? entry : undefined;
  }

  async put<T>(level: Level, key: string, payload: T, usd?: number): Promise<void> {
    if (!this.policy.write) return;
    await this.#maskOldEntries();
    try {
      await writeEntry(entryFile(this.root, level, key), { ...this.owner, payload, usd });
    } catch (error) {
      this.#warnOfWrites(error);
    }
  }

  #warnOfWrites(error: unknown): void {
    if (!this.#warnedOfWrites) this.log.warn(`Could not write to the cache: ${messageOf(error)}`);
    this.#warnedOfWrites = true;
  }
}
