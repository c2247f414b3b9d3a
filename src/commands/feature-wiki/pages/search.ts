import { UserError } from '../../../core/errors.ts';
import { sha256 } from '../../../core/hash.ts';
import { once } from '../../../core/once.ts';
import { type Corpus, type SearchContext, stampOf } from '../../../knowledge/search/corpus.ts';
import type { SearchDocument } from '../../../knowledge/search/hit.ts';
import { parseQuery } from '../../../knowledge/search/query.ts';
import { withIndex } from '../../../knowledge/search/with-index.ts';
import { FOLDERS } from './page-id.ts';
import type { Store } from './store.ts';

export interface PageHit {
  page: string;
  title: string;
  excerpt: string;
}

export interface PagesFound {
  hits: PageHit[];
  /** Of all that match, beyond the limit too. */
  total: number;
  /** Says which words were completed or corrected. */
  note?: string;
}

export interface PageQuery {
  text: string;
  limit: number;
  /** Digests repeat the changelogs, so they are searched only on request. */
  digests?: boolean;
}

export async function searchPages(store: Store, query: PageQuery, context: SearchContext): Promise<PagesFound> {
  const parsed = parseQuery(query.text);
  // People edit pages in place, which no folder's time shows, so every file is looked at.
  const stamps = once(() =>
    FOLDERS.flatMap((folder) => store.list(folder)).map((id): [string, string] => [
      id,
      stampOf(`${store.directory}/${id}.md`),
    ]),
  );
  if (stamps().length === 0) return { hits: [], total: 0 };
  const corpus: Corpus = {
    name: 'the feature wiki',
    indexFile: await store.local('index.sqlite'),
    lockFile: await store.local('index'),
    stamp: () =>
      sha256(
        stamps()
          .map(([id, stamp]) => id + stamp)
          .join(),
      ),
    files: async () => new Map(stamps()),
    read: (id) =>
      documentOf(store, id).catch((error: unknown): undefined => {
        if (!(error instanceof UserError)) throw error;
        context.log.warn(`${error.message} Until then it is not searched.`);
      }),
  };
  const filters = { types: [], state: undefined, labels: query.digests ? [] : ['features'], limit: query.limit };
  return withIndex(corpus, context, (index) => {
    const { query: wide, note } = index.widen(parsed);
    const hits = index.search(wide, filters).map(({ file, title, excerpt }) => ({ page: file, title, excerpt }));
    return { hits, total: hits.length < query.limit ? hits.length : index.count(wide, filters), note };
  });
}

async function documentOf(store: Store, id: string): Promise<SearchDocument | undefined> {
  const text = (await store.page(id))?.replace(/^<!-- planwerk-agent:.*\n/m, '');
  if (text === undefined) return undefined;
  const [folder = '', name = ''] = id.split('/');
  const title = /^# (.+)/m.exec(text)?.[1] ?? name;
  const sections = text.replace(/^# .+/m, '').split(/^## .*\n/m);
  const blocks = [`${title} ${name}`, ...sections].map((block) => ({
    kind: 'section',
    author: '',
    association: '',
    url: '',
    created_at: '',
    text: block,
  }));
  return { file: id, type: 'wiki', number: 0, title, state: '', labels: [folder], url: '', updated_at: '', blocks };
}
