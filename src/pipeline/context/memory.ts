import type { FileSource } from '../../core/files.ts';
import type { Log } from '../../core/log.ts';
import { RemoteError } from '../../git/remote.ts';
import { loadMemory, type MemoryPage } from '../../knowledge/memory/load.ts';
import type { Warn } from '../../knowledge/page.ts';
import type { Wiki } from './wiki.ts';

/** A skill passes names back on a command line, so these characters are written as in a URL. */
const UNSAFE = /^[^\p{L}\p{Nd}]|[^\p{L}\p{M}\p{Nd}._/:-]/gu;

/** The memory as other programs get it. A wiki that cannot be fetched is a warning and no pages. */
export async function readPublicMemory(wiki: Wiki, log: Log): Promise<MemoryPage[]> {
  const files = await wiki.files().catch((error: unknown) => log.warn(whyUnread(error)));
  return files ? publicPages(files, (message) => log.warn(message), wiki.memoryPages) : [];
}

/** Throws anything but a failed fetch. */
export function whyUnread(error: unknown): string {
  if (error instanceof RemoteError) return `No wiki was read, because ${error.message}.`;
  throw error;
}

export async function publicPages(files: FileSource, warn: Warn, globs: string[] | undefined): Promise<MemoryPage[]> {
  return (await loadMemory(files, warn, globs)).map((page) => ({ ...page, name: safeName(page.name) }));
}

function safeName(name: string): string {
  return name.replace(UNSAFE, (character) =>
    Buffer.from(character).toString('hex').toUpperCase().replace(/../g, '%$&'),
  );
}

/** By its listed or its own name, else the one page whose name differs only in Unicode normalisation, as on macOS. */
export function findPage(pages: MemoryPage[], written: string): MemoryPage | undefined {
  const name = pages.some((page) => page.name === written) ? written : safeName(written);
  const equivalent = pages.filter((page) => page.name.normalize() === name.normalize());
  return equivalent.length === 1 ? equivalent[0] : equivalent.find((page) => page.name === name);
}
