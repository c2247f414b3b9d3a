import type { FileSource } from '../../../core/files.ts';
import type { Log } from '../../../core/log.ts';
import { readPages } from '../../../knowledge/page.ts';
import { checkPath } from '../../../pipeline/write-back/check.ts';
import { listPages } from '../../../pipeline/write-back/edit.ts';
import type { PageRecord, PageWrite } from './state.ts';
import { hashOf, marked, PAGES_SHOWN, type Store, unmarked } from './store.ts';

/** Brings the wiki's changes into `pages/`, and keeps every local change. */
export async function refreshPages(store: Store, wiki: FileSource | undefined, log: Log): Promise<void> {
  const { pages } = store.state;
  await store.setAsideUnlisted();
  const local = await store.read();
  const remote = await wikiPages(wiki, log);
  const writes: PageWrite[] = [];
  for (const path of new Set([...Object.keys(pages), ...remote.keys()])) {
    const record = pages[path] ?? { source: '', base_sha256: '', diverged: false };
    const [ours, theirs] = [local.get(path), remote.get(path)];
    const agree = ours?.trim() === theirs?.text.trim();
    if (ours === undefined || agree || isBase(ours, record)) {
      if (ours !== theirs?.text) writes.push({ path, was: hashOf(ours), text: theirs?.text ?? null });
      if (theirs) pages[path] = { source: theirs.source, base_sha256: hashOf(theirs.text), diverged: false };
      else delete pages[path];
      continue;
    }
    record.diverged = !isBase(theirs?.text, record);
    if (record.diverged) {
      log.warn(
        `${path} changed both here and on the wiki, so it is not pushed. Make your change on the wiki, then delete ${PAGES_SHOWN}/${path}.`,
      );
    }
  }
  await store.save(writes);
}

/** The pages that differ from the wiki, by path. */
export async function changedPages(store: Store): Promise<{ path: string; text: string; record: PageRecord }[]> {
  return [...(await store.read())].flatMap(([path, text]) => {
    const record = store.state.pages[path];
    return record && !isBase(text, record) ? [{ path, text, record }] : [];
  });
}

/** The format does not say whether the Go tool's hash covers the marker and the final newline. */
function isBase(text: string | undefined, { base_sha256, source }: PageRecord): boolean {
  if (text === undefined) return base_sha256 === '';
  const matches = (form: string): boolean => hashOf(form) === base_sha256;
  return [text, text.trim(), `${text.trim()}\n`].some(matches) || matches(marked(text, source));
}

async function wikiPages(wiki: FileSource | undefined, log: Log): Promise<Map<string, ReturnType<typeof unmarked>>> {
  if (!wiki) return new Map();
  const entries = (await listPages(wiki)).filter(({ path, kind }) => kind === 'file' && !checkPath(path));
  const pages = await readPages(wiki, entries, (path, problem) => log.warn(`wiki page ${path}: ${problem}`));
  return new Map(pages.map(({ path, text }) => [path, unmarked(text)]));
}
