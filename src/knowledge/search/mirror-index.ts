import { statSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, UserError } from '../../core/errors.ts';
import type { Log, Progress } from '../../core/log.ts';
import { ITEM_FOLDERS, STATE_FILE, WIKI_FOLDER } from '../mirror/layout.ts';
import { SearchIndex } from './search-index.ts';
import { Database } from './sqlite.ts';

export interface IndexContext {
  /** The mirror's. */
  directory: string;
  redact(text: string): string;
  log: Log;
  progress?: Progress;
  signal: AbortSignal;
}

export function indexFile(directory: string): string {
  return join(directory, 'index.sqlite');
}

export function stampOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : '';
}

/** A sync rewrites the state, and a file that is added, replaced or removed changes its folder. */
export function mirrorStamp(directory: string): string {
  return [STATE_FILE, ...Object.values(ITEM_FOLDERS), WIKI_FOLDER].map((name) => stampOf(join(directory, name))).join();
}

/** Answers from the mirror's index, after updating or rebuilding it if need be. */
export async function withMirrorIndex<T>(context: IndexContext, use: (index: SearchIndex) => T): Promise<T> {
  const { directory, log } = context;
  let database: Database | undefined;
  try {
    if (stampOf(indexFile(directory)) !== '') {
      database = new Database(indexFile(directory));
      const index = new SearchIndex(database);
      database.script('begin');
      if (index.source() === mirrorStamp(directory)) return use(index);
    }
  } catch (error) {
    if (error instanceof UserError) throw error;
    log.debug(`The search index cannot be used as it is: ${messageOf(error)}`);
  } finally {
    database?.close();
  }
  return (await import('./mirror-update.ts')).withUpdatedIndex(context, use);
}
