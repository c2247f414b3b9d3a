import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { acquireLock } from '../../cache/lock.ts';
import { hasCode, messageOf, UserError } from '../../core/errors.ts';
import { beside } from '../mirror/layout.ts';
import { readDocument, searchableFiles } from './mirror-documents.ts';
import { type IndexContext, indexFile, mirrorStamp, stampOf } from './mirror-index.ts';
import { SearchIndex } from './search-index.ts';
import { Database } from './sqlite.ts';

const READERS_WAIT_MS = 30_000;

/** One process at a time updates the index. Whatever is wrong with it, a new one is the cure. */
export async function withUpdatedIndex<T>(context: IndexContext, use: (index: SearchIndex) => T): Promise<T> {
  const { directory, signal, log } = context;
  const file = indexFile(directory);
  const onWait = (): void => log.debug('Waiting for another search to update the index.');
  const release = await acquireLock(beside(directory, 'index'), { signal, onWait });
  const attempt = async (fresh: boolean): Promise<T> => {
    if (fresh) await startAfresh(file);
    const database = new Database(file, READERS_WAIT_MS);
    try {
      const index = new SearchIndex(database);
      if (fresh) index.create();
      await update(index, context);
      return use(index);
    } finally {
      database.close();
    }
  };
  try {
    return await attempt(stampOf(file) === '').catch((error: unknown) => {
      if (error instanceof UserError || signal.aborted) throw error;
      log.debug(`Rebuilding the search index: ${messageOf(error)}`);
      return attempt(true);
    });
  } finally {
    await release();
  }
}

async function startAfresh(file: string): Promise<void> {
  for (const suffix of ['', '-journal', '-wal', '-shm']) await rm(file + suffix, { force: true, recursive: true });
  await writeFile(file, '', { mode: 0o600 });
}

async function update(index: SearchIndex, context: IndexContext): Promise<void> {
  const { directory, progress, signal } = context;
  // Taken first, so that a sync that is running now makes the next search look again.
  const source = mirrorStamp(directory);
  if (index.source() === source) return;
  const indexed = index.begin();
  const stamps = new Map((await searchableFiles(directory)).map((file) => [file, stampOf(join(directory, file))]));
  for (const [file, stamp] of indexed) if (stamps.get(file) !== stamp) index.remove(file);
  const changed = [...stamps].filter(([file, stamp]) => indexed.get(file) !== stamp);
  progress?.stage('Indexing the mirror');
  for (const [done, [file, stamp]] of changed.entries()) {
    signal.throwIfAborted();
    progress?.advance(done, changed.length);
    const document = await readDocument(directory, file, context.redact).catch((error) => skip(context, file, error));
    if (document) index.add(document, stamp);
  }
  index.commit(source);
}

function skip({ log }: IndexContext, file: string, error: unknown): undefined {
  if (hasCode(error, 'ENOENT')) return;
  log.warn(`${file} is not searched (${messageOf(error)}). \`planwerk-agent brain sync --full\` fetches it again.`);
}
