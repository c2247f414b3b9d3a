export interface FileEntry {
  /** Relative to the source's root, with forward slashes. */
  path: string;
  kind: 'file' | 'symlink' | 'submodule';
  size: number;
}

/** Read-only files, from a git tree or a directory. Symlinks are listed and never followed. */
export interface FileSource {
  /**
   * Everything at or below `path` ('' is the root), recursively, in byte order of path. Directories are not
   * entries. A `path` that is itself a file or a symlink gives that one entry; a missing one gives none.
   */
  list(path: string): Promise<FileEntry[]>;
  /** The bytes of entries that `list` returned, in the same order. One call for many files is much cheaper. */
  read(entries: readonly FileEntry[]): Promise<Uint8Array[]>;
}

export function byteOrder(a: string, b: string): number {
  return Buffer.compare(Buffer.from(a), Buffer.from(b));
}
