import { existsSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { locksDirectory } from '../cache/layout.ts';
import { processId, standingOf } from '../system/process-id.ts';
import { replaceFile } from '../system/write-file.ts';
import type { ResultSlot } from './result-cache.ts';

/** A cached result proposes no pages. So a run that stops between its result and its proposals leaves a note. */
export class CaptureDebt {
  readonly #file: string;
  #isOurs = false;

  constructor({ cache, key }: ResultSlot<unknown>) {
    this.#file = join(locksDirectory(cache.root), `${key}.capture`);
  }

  async isOwed(): Promise<boolean> {
    if (this.#isOurs || !existsSync(this.#file)) return false;
    return standingOf(await readFile(this.#file, 'utf8').catch(() => '')) !== 'running';
  }

  async incur(): Promise<void> {
    if (await this.isOwed()) return;
    this.#isOurs = true;
    // The run works without a cache that it can write to.
    await replaceFile(this.#file, processId(), { private: true, flush: false }).catch(() => {});
  }

  async settle(): Promise<void> {
    await rm(this.#file, { force: true }).catch(() => {});
  }
}
