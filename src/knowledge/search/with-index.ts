import { messageOf, UserError } from '../../core/errors.ts';
import { type Corpus, type SearchContext, stampOf } from './corpus.ts';
import { SearchIndex } from './search-index.ts';
import { Database } from './sqlite.ts';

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
