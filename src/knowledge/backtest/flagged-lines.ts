import { groupBy } from '../../core/group.ts';
import type { Edit, PastCommit, PastFile } from '../../git/history.ts';

export interface Match {
  path: string;
  line: number;
  text: string;
}

export interface Hit extends Match {
  commit: PastCommit;
  /** The commit that edited or deleted the line. */
  changedIn?: PastCommit;
}

/** Where a flagged line that still stands is now. */
interface Position {
  hit: Hit;
  line: number;
  /** The version of the file that `line` counts in. */
  blob: string | undefined;
}

/** Follows flagged lines through later commits, across renames, moves and changes of indentation. */
export class FlaggedLines {
  readonly hits: Hit[] = [];
  /** A renamed file keeps its old name too, by which a parallel branch still knows it. */
  readonly #files = new Map<string, Set<Position>>();

  /** Takes each commit in turn, with what the rule matches on the lines that it added. */
  record(commit: PastCommit, files: PastFile[], matches: Match[]): void {
    const before = files.map(({ basePath }) => (basePath === undefined ? undefined : this.#files.get(basePath)));
    const removed = files.flatMap((file, index) => {
      const positions = before[index] ?? new Set();
      this.#files.set(file.path, positions);
      return positions.size > 0 ? advance(positions, file) : [];
    });
    for (const hit of removed) hit.changedIn = commit;
    const movable = groupBy(removed.reverse(), ({ text }) => text.trim());
    const blobs = new Map(files.map(({ path, blobs }) => [path, blobs?.head]));
    for (const match of matches) {
      const moved = movable.get(match.text.trim())?.pop();
      // A copy of the text, since a slice would keep the commit's whole patch in memory.
      const hit = moved ?? { ...structuredClone(match), commit };
      if (moved) moved.changedIn = undefined;
      else this.hits.push(hit);
      this.#files.get(match.path)?.add({ hit, line: match.line, blob: blobs.get(match.path) });
    }
  }
}

/** Renumbers the positions, and takes out those whose lines the commit removes. */
function advance(positions: Set<Position>, { edits, blobs }: PastFile): Hit[] {
  const gone: Position[] = [];
  const elsewhere: Position[] = [];
  const taken = new Set<number>();
  for (const position of positions) {
    if (!blobs || position.blob !== blobs.base) {
      elsewhere.push(position);
      continue;
    }
    const edit = lastEditFrom(edits, position.line);
    const past = edit ? position.line - edit.baseStart - edit.removed.length : 0;
    if (past < 0) {
      gone.push(position);
      taken.add(position.line);
    } else if (edit) position.line = edit.headStart + edit.added.length + past;
    position.blob = blobs.head;
  }
  // After a merge the numbers count in another version of the file, so the text has to tell.
  const byText = groupBy(elsewhere, ({ hit }) => hit.text.trim());
  for (const { baseStart, removed } of elsewhere.length > 0 ? edits : []) {
    for (const [offset, text] of removed.entries()) {
      const position = taken.has(baseStart + offset) ? undefined : byText.get(text.trim())?.pop();
      if (position) gone.push(position);
    }
  }
  for (const position of gone) positions.delete(position);
  return gone.map(({ hit }) => hit);
}

/** The last edit that starts at or before a line. */
function lastEditFrom(edits: Edit[], line: number): Edit | undefined {
  let [low, high] = [0, edits.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((edits[middle] as Edit).baseStart <= line) low = middle + 1;
    else high = middle;
  }
  return edits[low - 1];
}
