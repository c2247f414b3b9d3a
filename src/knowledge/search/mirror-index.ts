import { join } from 'node:path';
import { hasCode, messageOf } from '../../core/errors.ts';
import { beside, ITEM_FOLDERS, STATE_FILE, WIKI_FOLDER } from '../mirror/layout.ts';
import { type Corpus, type SearchContext, stampOf } from './corpus.ts';
import type { SearchIndex } from './search-index.ts';
import { withIndex } from './with-index.ts';

export interface IndexContext extends SearchContext {
  /** The mirror's. */
  directory: string;
  /** Where its wiki's pages are on the web. */
  wikiUrl?: string;
  redact(text: string): string;
}

export function withMirrorIndex<T>(context: IndexContext, use: (index: SearchIndex) => T): Promise<T> {
  return withIndex(mirrorCorpus(context), context, use);
}

function mirrorCorpus({ directory, wikiUrl, redact, log }: IndexContext): Corpus {
  const documents = (): Promise<typeof import('./mirror-documents.ts')> => import('./mirror-documents.ts');
  const stampIn = (name: string): string => stampOf(join(directory, name));
  return {
    name: 'the mirror',
    indexFile: join(directory, 'index.sqlite'),
    lockFile: beside(directory, 'index'),
    // A sync rewrites the state, and a file that is added, replaced or removed changes its folder.
    stamp: () => [STATE_FILE, ...Object.values(ITEM_FOLDERS), WIKI_FOLDER].map(stampIn).join(),
    files: async () =>
      new Map((await (await documents()).searchableFiles(directory)).map((file) => [file, stampIn(file)])),
    read: async (file) =>
      (await documents()).readDocument({ directory, wikiUrl, redact }, file).catch((error: unknown): undefined => {
        if (hasCode(error, 'ENOENT')) return;
        log.warn(
          `${file} is not searched (${messageOf(error)}). \`planwerk-agent brain sync --full\` fetches it again.`,
        );
      }),
  };
}
