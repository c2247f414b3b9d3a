import { rm, writeFile } from 'node:fs/promises';
import { acquireLock } from '../../cache/lock.ts';
import { messageOf, UserError } from '../../core/errors.ts';
import { type Corpus, type SearchContext, stampOf } from './corpus.ts';
import { SearchIndex } from './search-index.ts';
import { Database } from './sqlite.ts';

const READERS_WAIT_MS = 30_000;

/** One process at a time updates the index. Whatever is wrong with it, a new one is the cure. */
export async function withUpdatedIndex<T>(
  corpus: Corpus,
  context: SearchContext,
  use: (index: SearchIndex) => T,
): Promise<T> {
  const { signal, log } = context;
  const file = corpus.indexFile;
  const onWait = (): void => log.debug('Waiting for another search to update the index.');
  const release = await acquireLock(corpus.lockFile, { signal, onWait });
  const attempt = async (fresh: boolean): Promise<T> => {
    if (fresh) await startAfresh(file);
    const database = new Database(file, READERS_WAIT_MS);
    try {
      const index = new SearchIndex(database);
      if (fresh) index.create();
      await update(index, corpus, context);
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

async function update(index: SearchIndex, corpus: Corpus, { progress, signal }: SearchContext): Promise<void> {
  // Taken first, so that a write that is under way makes the next search look again.
  const source = corpus.stamp();
  if (index.source() === source) return;
  const indexed = index.begin();
  const stamps = await corpus.files();
  for (const [file, stamp] of indexed) if (stamps.get(file) !== stamp) index.remove(file);
  const changed = [...stamps].filter(([file, stamp]) => indexed.get(file) !== stamp);
  progress?.stage(`Indexing ${corpus.name}`);
  for (const [done, [file, stamp]] of changed.entries()) {
    signal.throwIfAborted();
    progress?.advance(done, changed.length);
    const document = await corpus.read(file);
    if (document) index.add(document, stamp);
  }
  index.commit(source);
}
