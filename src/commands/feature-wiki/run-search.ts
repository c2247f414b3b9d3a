import { printJson, printText, type WikiContext } from './context.ts';
import { searchPages } from './pages/search.ts';

export async function runSearch(
  { services, store }: WikiContext,
  text: string,
  { limit, digests, json }: { limit: number; digests: boolean; json: boolean },
): Promise<void> {
  const { hits, total, note } = await searchPages(store, { text, limit, digests }, services);
  if (note) services.log.info(note);
  if (total > hits.length) services.log.info(`${total} pages match. --limit ${total} shows them all.`);
  if (json) printJson(services, { hits, total });
  else if (hits.length === 0) services.log.info(`No page in ${store.directory} matches.`);
  else printText(services, hits.map(({ page, title, excerpt }) => `${page}: ${title}\n  ${excerpt}`).join('\n'));
}
