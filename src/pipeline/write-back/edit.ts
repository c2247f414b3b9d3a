import type { FileEntry, FileSource } from '../../core/files.ts';
import { sha256 } from '../../core/hash.ts';
import { MAX_PAGE_BYTES } from '../../knowledge/page.ts';

export const FOLDERS = ['memory', 'review_patterns'];

export interface PageVersion {
  path: string;
  /** `pageHash` of the page as the run read it; undefined when there was none. */
  base: string | undefined;
}

/** A write or a deletion, which applies only while the page is at `base`. */
export interface PageEdit extends PageVersion {
  /** Undefined deletes the page. */
  content: string | undefined;
  /** Another page that must also be as it was read, such as the one that makes this one redundant. */
  reliesOn?: PageVersion;
}

/** Line ends do not count, since a checkout may convert them. */
export function pageHash(bytes: Uint8Array): string {
  return sha256(Buffer.from(Buffer.from(bytes).toString('latin1').replaceAll('\r\n', '\n'), 'latin1'));
}

export async function listPages(files: FileSource): Promise<FileEntry[]> {
  return (await Promise.all(FOLDERS.map((folder) => files.list(folder)))).flat();
}

/** The bytes of those `paths` that are pages a run can read. */
export async function pageBytes(
  files: FileSource,
  entries: FileEntry[],
  paths: string[],
): Promise<Map<string, Uint8Array>> {
  const wanted = new Set(paths);
  const found = entries.filter(({ path, kind, size }) => wanted.has(path) && kind === 'file' && size <= MAX_PAGE_BYTES);
  const contents = await files.read(found);
  return new Map(found.map(({ path }, index) => [path, contents[index] ?? new Uint8Array()]));
}

/** The `base` of each of these pages that exists, by path. */
export async function pageHashes(files: FileSource, paths: string[]): Promise<Map<string, string>> {
  const pages = await pageBytes(files, await listPages(files), paths);
  return new Map([...pages].map(([path, bytes]) => [path, pageHash(bytes)]));
}
