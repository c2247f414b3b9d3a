import { oneLine, plural } from '../../../core/text.ts';
import { withLineEndsOf } from '../../../pipeline/capture/known.ts';
import type { Wiki, WikiTarget } from '../../../pipeline/context/wiki.ts';
import type { Services } from '../../../pipeline/services.ts';
import { changeWiki, commitMessage } from '../../../pipeline/write-back/change.ts';
import { type PageEdit, pageHashes } from '../../../pipeline/write-back/edit.ts';
import { changedPages } from './refresh.ts';
import { hashOf, marked, type Store } from './store.ts';

/** Pushes the new and changed pages as one commit, after a yes on the terminal. */
export async function publish(services: Services, store: Store, wiki: Wiki | WikiTarget): Promise<void> {
  const changed = await changedPages(store);
  const files = 'files' in wiki ? await wiki.files() : undefined;
  const paths = changed.map(({ path }) => path);
  const bases = files && (await pageHashes(files, paths));
  const edits: PageEdit[] = [];
  for (const { path, text, record } of changed) {
    if (record.diverged) {
      services.log.info(oneLine(`Skipped ${path} — it changed both here and on the wiki`));
      continue;
    }
    const base = bases?.get(path);
    const known = { pages: [], wikiPaths: [], wiki: base ? files : undefined };
    edits.push({ path, base, content: await withLineEndsOf(path, marked(text, record.source), known) });
  }
  if (edits.length === 0) return services.log.info(`There is nothing to push to ${wiki.label}.`);

  const describe = (applied: PageEdit[]): string =>
    commitMessage(`Bootstrap ${plural(applied.length, 'page')}`, store.state.repo, applied);
  const { settled } = await changeWiki(services, { wiki, edits, describe }, { yes: false, interactive: true });
  const pushed = new Set(settled.map(({ path }) => path));
  for (const { path, text, record } of changed) if (pushed.has(path)) record.base_sha256 = hashOf(text);
  await store.save();
}
