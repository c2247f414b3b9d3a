import type { FileSource } from '../../core/files.ts';
import type { Log } from '../../core/log.ts';
import { plural } from '../../core/text.ts';
import { RemoteError } from '../../git/remote.ts';
import { loadMemory, type MemoryPage } from '../../knowledge/memory/load.ts';
import type { Warn } from '../../knowledge/page.ts';
import type { Wiki } from './wiki.ts';

/** A skill passes these names back on a command line. */
const SHELL_SAFE_NAME = /^[\p{L}\p{Nd}][\p{L}\p{M}\p{Nd}._-]*$/u;

/** The memory as other programs get it. A wiki that cannot be fetched is a warning and no pages. */
export async function readPublicMemory(wiki: Wiki, log: Log): Promise<MemoryPage[]> {
  const files = await wiki.files().catch((error: unknown) => log.warn(whyUnread(error)));
  return files ? publicPages(files, (message) => log.warn(message)) : [];
}

/** Throws anything but a failed fetch. */
export function whyUnread(error: unknown): string {
  if (error instanceof RemoteError) return `No wiki was read, because ${error.message}.`;
  throw error;
}

export async function publicPages(files: FileSource, warn: Warn): Promise<MemoryPage[]> {
  const pages = await loadMemory(files, warn);
  const listed = pages.filter(({ name }) => SHELL_SAFE_NAME.test(name));
  if (listed.length < pages.length) {
    warn(
      `Left out ${plural(pages.length - listed.length, 'memory page')}: a name must start with a letter or digit, and hold only those and . _ -`,
    );
  }
  return listed;
}

/** By exact name, else the one page whose name differs only in Unicode normalisation, as macOS makes it. */
export function findPage(pages: MemoryPage[], name: string): MemoryPage | undefined {
  const equivalent = pages.filter((page) => page.name.normalize() === name.normalize());
  return equivalent.length === 1 ? equivalent[0] : equivalent.find((page) => page.name === name);
}
