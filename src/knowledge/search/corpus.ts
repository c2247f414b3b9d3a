import { statSync } from 'node:fs';
import type { Log, Progress } from '../../core/log.ts';
import type { SearchDocument } from './hit.ts';

/** Files with a disposable index. */
export interface Corpus {
  /** For the progress display, such as `the mirror`. */
  name: string;
  indexFile: string;
  lockFile: string;
  /** Changes whenever a file may have. Every search asks for it. */
  stamp(): string;
  /** Each file's own stamp. */
  files(): Promise<Map<string, string>>;
  /** Undefined leaves the file out. */
  read(file: string): Promise<SearchDocument | undefined>;
}

export interface SearchContext {
  log: Log;
  progress?: Progress;
  signal: AbortSignal;
}

export function stampOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.ino} ${stats.size} ${Math.round(stats.mtimeMs * 1000)}` : '';
}
