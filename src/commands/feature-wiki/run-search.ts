import { printJson, printText, type WikiContext } from './context.ts';
import { searchPages } from './pages/search.ts';

export async function runSearch(
  { services, store }: WikiContext,
  text: string,
  { limit, digests, json }: { limit: number; digests: boolean; json: boolean },
): Promise<void> {
  const hits = await searchPages(store, { text, limit, digests }, services);
  if (json) printJson(services, { hits });
  else if (hits.length === 0) services.log.info(`No page in ${store.directory} matches.`);
  else printText(services, hits.map(({ page, title, excerpt }) => `${page}: ${title}\n  ${excerpt}`).join('\n'));
}
