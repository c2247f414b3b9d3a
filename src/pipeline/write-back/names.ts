import { posix } from 'node:path';
import type { FileEntry } from '../../core/files.ts';

/** The paths of a tree, to tell whether a file can be written among them on every file system. */
export class Names {
  readonly #byFolded = new Map<string, { path: string; kind: FileEntry['kind'] | 'folder' }>();
  readonly #files = new Set<string>();

  constructor(entries: Pick<FileEntry, 'path' | 'kind'>[]) {
    for (const entry of entries) this.add(entry);
  }

  add({ path, kind }: Pick<FileEntry, 'path' | 'kind'>): void {
    for (const folder of foldersOf(path)) this.#byFolded.set(folded(folder), { path: folder, kind: 'folder' });
    this.#byFolded.set(folded(path), { path, kind });
    if (kind === 'file') this.#files.add(path);
  }

  hasFile(path: string): boolean {
    return this.#files.has(path);
  }

  /** What is in the way of a file at `path`. */
  obstacle(path: string): string | undefined {
    if (this.hasFile(path)) return undefined;
    for (const step of [...foldersOf(path), path]) {
      const found = this.#byFolded.get(folded(step));
      if (!found) return undefined;
      if (found.path !== step) return `${found.path} exists, and the names differ only by case`;
      if (step === path || found.kind !== 'folder') {
        return `${step} is a ${found.kind}, where a ${step === path ? 'file' : 'folder'} is needed`;
      }
    }
    return undefined;
  }
}

export function folded(name: string): string {
  return name.normalize().toLowerCase();
}

/** A GitHub wiki addresses a page by its base name alone, so of two that share one it shows only one. */
export function urlOf(path: string): string {
  return folded(posix.basename(path)).replaceAll(' ', '-');
}

function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}
