import { readdir, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { stripControl } from '../../core/text.ts';
import type { Item, ItemBlock } from '../../github/history/model.ts';
import { blocksOf, headingOf } from '../markdown.ts';
import { itemFiles, readItem } from '../mirror/items.ts';
import { ifMissing, WIKI_FOLDER } from '../mirror/layout.ts';
import type { SearchDocument, TextBlock } from './hit.ts';

const PAGE_EXTENSION = /\.(md|markdown|mediawiki|wiki|rst|rest|adoc|asciidoc|org|textile|rdoc|creole|pod|txt)$/i;

type Clean = (text: string) => string;

/** Relative to the mirror. */
export async function searchableFiles(directory: string): Promise<string[]> {
  const items = await Promise.all([itemFiles(directory, 'issue'), itemFiles(directory, 'pull')]);
  return [...items.flat(), ...(await pagesIn(directory, WIKI_FOLDER))];
}

/** Links are not followed: a wiki could point one at any file of ours. */
async function pagesIn(directory: string, folder: string): Promise<string[]> {
  const entries = (await readdir(join(directory, folder), { withFileTypes: true }).catch(ifMissing)) ?? [];
  const found = entries.map(async (entry) => {
    const path = `${folder}/${entry.name}`;
    if (entry.isDirectory()) return entry.name === '.git' ? [] : pagesIn(directory, path);
    return entry.isFile() && PAGE_EXTENSION.test(path) && !/\p{Cc}/u.test(path) ? [path] : [];
  });
  return (await Promise.all(found)).flat();
}

/** Secrets go before anything is indexed, or a prefix search could spell them out. */
export async function readDocument(
  { directory, wikiUrl, redact }: { directory: string; wikiUrl?: string; redact: Clean },
  file: string,
): Promise<SearchDocument> {
  const clean: Clean = (text) => redact(stripControl(text.toWellFormed()));
  if (!file.startsWith(`${WIKI_FOLDER}/`)) return itemDocument(file, await readItem(directory, file), clean);
  return pageDocument(file, clean(new TextDecoder().decode(await readFile(join(directory, file)))), clean, wikiUrl);
}

function itemDocument(file: string, item: Item, clean: Clean): SearchDocument {
  const { kind: type, number, state, url, updatedAt } = item;
  const title = clean(item.title);
  const opening = { author: item.author, association: item.authorAssociation, url, created_at: item.createdAt };
  const blocks = item.blocks.map((block) => {
    const shown = { kind: block.kind, ...opening, ...factsOf(block) };
    return { ...shown, text: clean(shown.text) };
  });
  const about = { file, type, number, title, state, labels: item.labels.map(clean), url, updated_at: updatedAt };
  return { ...about, blocks: [{ kind: 'title', ...opening, text: title }, ...blocks] };
}

function factsOf(block: ItemBlock): Partial<TextBlock> & { text: string } {
  const nobody = { author: '', association: '' };
  switch (block.kind) {
    case 'body':
      return { text: block.text };
    case 'thread':
      return { ...nobody, created_at: '', text: block.line ? `${block.path}:${block.line}` : block.path };
    case 'commit':
      return { ...nobody, created_at: block.committed, text: `${block.headline}\n\n${block.text}`.trim() };
    default: {
      const { author, association, url, text } = block;
      return { author, association, url, created_at: block.kind === 'review' ? block.submitted : block.created, text };
    }
  }
}

function pageDocument(file: string, text: string, clean: Clean, wikiUrl: string | undefined): SearchDocument {
  const name = clean(basename(file).replace(PAGE_EXTENSION, ''));
  const title = name.replaceAll('-', ' ');
  // GitHub serves a page by its name alone, whatever folder it is in.
  const url = wikiUrl ? `${wikiUrl}/${encodeURIComponent(name.replaceAll(' ', '-'))}` : '';
  const facts = { author: '', association: '', url, created_at: '' };
  const sections = sectionsOf(text).map((section) => ({ kind: 'section', ...facts, text: section }));
  const blocks = [{ kind: 'title', ...facts, text: title }, ...sections];
  return { file, type: 'wiki', number: 0, title, state: '', labels: [], url, updated_at: '', blocks };
}

function sectionsOf(text: string): string[] {
  const lines = text.split('\n');
  const starts = [0, ...[...blocksOf(lines)].filter(headingOf).map(({ start }) => start)];
  return starts
    .map((start, index) =>
      lines
        .slice(start, starts[index + 1])
        .join('\n')
        .trim(),
    )
    .filter(Boolean);
}
