import type { ChangedFile, Hunk } from '../../core/change.ts';
import { sum } from '../../core/group.ts';
import { sha256 } from '../../core/hash.ts';

/** What one session reads. */
export interface Part {
  files: ChangedFile[];
  /** The paths it spans. */
  label: string;
}

export const DEFAULT_PART_FILES = 24;
export const MAX_PART_CHARACTERS = 80_000;
const GUTTER_CHARACTERS = 8;

interface Item {
  file: ChangedFile;
  size: number;
  /** Orders the places to cut: the lowest rank is cut first, just before this file. */
  cutRank: string;
}

/**
 * Splits files, given in path order, into parts. A group that is too large is cut at its shallowest directory
 * boundary, with ties broken by a hash of the path. No cut depends on sizes or positions, so editing, adding or
 * removing one file leaves the parts away from it as they were, and their cached sessions valid.
 */
export function partition(files: ChangedFile[], maxFiles: number): Part[] {
  const items = files.map((file, index) => ({
    file,
    size: sum(file.hunks, sizeOf),
    cutRank: String(sharedDepth(files[index - 1]?.path ?? '', file.path)).padStart(5, '0') + sha256(file.path),
  }));
  return items.length === 0 ? [] : split(items, maxFiles || DEFAULT_PART_FILES);
}

function split(items: Item[], maxFiles: number): Part[] {
  const files = items.map((item) => item.file);
  if (items.length <= maxFiles && sum(items, (item) => item.size) <= MAX_PART_CHARACTERS) {
    const [first, last] = [files[0]?.path ?? '', files.at(-1)?.path];
    return [{ files, label: first === last ? first : `${first} … ${last}` }];
  }
  if (items.length === 1) return files.flatMap(splitFile);
  let cut = 1;
  for (const [index, item] of items.entries()) if (index > 1 && item.cutRank < (items[cut]?.cutRank ?? '')) cut = index;
  return [...split(items.slice(0, cut), maxFiles), ...split(items.slice(cut), maxFiles)];
}

/** One file that fills several parts: cut between hunks where possible, else between lines. */
function splitFile(file: ChangedFile): Part[] {
  const hunks = file.hunks.flatMap((hunk) =>
    fillUp(hunk.lines, (line) => sizeOf({ lines: [line] })).map((lines) => ({ lines })),
  );
  return fillUp(hunks, sizeOf).map((some, index, all) => ({
    files: [{ ...file, hunks: some }],
    label: `${file.path} (${index + 1} of ${all.length})`,
  }));
}

function fillUp<T>(items: T[], size: (item: T) => number): T[][] {
  const groups: T[][] = [];
  let room = 0;
  for (const item of items) {
    if (size(item) > room) {
      groups.push([]);
      room = MAX_PART_CHARACTERS;
    }
    groups.at(-1)?.push(item);
    room -= size(item);
  }
  return groups;
}

function sizeOf(hunk: Hunk): number {
  return sum(hunk.lines, (line) => line.text.length + GUTTER_CHARACTERS);
}

function sharedDepth(a: string, b: string): number {
  const other = a.split('/');
  const folders = b.split('/').slice(0, -1);
  const differing = folders.findIndex((folder, index) => folder !== other[index]);
  return differing < 0 ? folders.length : differing;
}

/** The part whose patch has this file; of a file in several parts, the one that reaches the line. */
export function partOf<P extends Part>({ file, line = 0 }: { file: string; line?: number }, parts: P[]): P | undefined {
  const holding = parts.filter((part) => part.files.some(({ path }) => path === file));
  const lastLine = (part: P): number => part.files[0]?.hunks.at(-1)?.lines.at(-1)?.headLine ?? 0;
  return holding.find((part) => lastLine(part) >= line) ?? holding.at(-1);
}
