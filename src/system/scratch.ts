import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Temporary directories that last for one run. */
export class Scratch {
  #root: string | undefined;
  #count = 0;

  directory(name: string): string {
    this.#root ??= mkdtempSync(join(tmpdir(), 'planwerk-agent-'));
    const path = join(this.#root, `${name}-${++this.#count}`);
    mkdirSync(path);
    return path;
  }

  remove(): void {
    if (this.#root) rmSync(this.#root, { recursive: true, force: true, maxRetries: 2 });
  }
}
