export interface DiffLine {
  kind: 'added' | 'removed' | 'context';
  text: string;
  /** Its number in the base; absent for an added line. */
  baseLine?: number;
  /** Its number in the head; absent for a removed line. */
  headLine?: number;
}

export interface Hunk {
  lines: DiffLine[];
}

export interface ChangedFile {
  /** The name in the head, or in the base for a deleted file. */
  path: string;
  previousPath?: string;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  /** Only `text`, `symlink` and `submodule` have hunks. `garbled` is code that cannot be read as text. */
  content: 'text' | 'symlink' | 'submodule' | 'binary' | 'garbled' | 'oversized';
  modeChange?: { from: string; to: string };
  hunks: Hunk[];
  /** The hunks show only the start of a deleted file. */
  abridged?: boolean;
}

export function linesOf(file: ChangedFile): readonly DiffLine[] {
  if (file.hunks.length === 1) return file.hunks[0]?.lines ?? [];
  // `flatMap` is many times slower, on every line of an audit.
  const lines: DiffLine[] = [];
  for (const hunk of file.hunks) for (const line of hunk.lines) lines.push(line);
  return lines;
}
