import { statSync } from 'node:fs';
import { messageOf, UserError } from '../../core/errors.ts';
import type { Log, Progress } from '../../core/log.ts';
import type { SearchDocument } from './hit.ts';
import { SearchIndex } from './search-index.ts';
import { Database } from './sqlite.ts';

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

/** Answers from the index, after updating or rebuilding it if need be. */
export async function withIndex<T>(corpus: Corpus, context: SearchContext, use: (index: SearchIndex) => T): Promise<T> {
  let database: Database | undefined;
  try {
    if (stampOf(corpus.indexFile) !== '') {
      database = new Database(corpus.indexFile);
      const index = new SearchIndex(database);
      database.script('begin');
      if (index.source() === corpus.stamp()) return use(index);
    }
  } catch (error) {
    if (error instanceof UserError) throw error;
    context.log.debug(`The search index cannot be used as it is: ${messageOf(error)}`);
  } finally {
    database?.close();
  }
  return (await import('./corpus-update.ts')).withUpdatedIndex(corpus, context, use);
}
