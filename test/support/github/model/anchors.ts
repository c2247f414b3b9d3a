import { unprocessable } from '../errors.ts';
import type { Repo } from './repo.ts';

type Side = 'LEFT' | 'RIGHT';

/** Without `line`, it is on the whole file. */
export interface Anchor {
  path: string;
  line?: number;
  side?: Side;
  start_line?: number;
  start_side?: Side;
}

interface Span {
  start: number;
  count: number;
}

type Hunk = Record<Side, Span> & { text: string };

/** A pull request's diff at one of its commits. */
export class PullDiff {
  readonly mergeBase: string;
  /** From each changed file's name to its name at the merge base. */
  readonly #oldPaths = new Map<string, string>();
  readonly #hunks = new Map<string, Hunk[]>();

  constructor(
    readonly repo: Repo,
    base: string,
    readonly commit: string,
  ) {
    this.mergeBase = repo.git('merge-base', base, commit);
    const listing = repo.git('diff', '--name-status', '-M', '-z', this.mergeBase, commit);
    for (const [, from, to, only] of listing.matchAll(/R\d+\0([^\0]+)\0([^\0]+)\0|[A-Z]\0([^\0]+)\0/g)) {
      this.#oldPaths.set(to ?? only, from ?? only);
    }
  }

  /** Returns the hunk's text, or refuses an anchor that is not within one hunk. */
  check(anchor: Anchor): string {
    if (!this.#oldPaths.has(anchor.path)) throw unprocessable('Path could not be resolved');
    const { path, line, side = 'RIGHT', start_line, start_side = side } = anchor;
    if (line === undefined) return '';
    const hunk = this.#hunkAt(path, side, line);
    if (!hunk) throw unprocessable('Line could not be resolved');
    if (start_line === undefined) return hunk.text;
    if (this.#hunkAt(path, start_side, start_line) !== hunk) {
      throw unprocessable('Pull request review thread start line must be part of the same hunk as the line.');
    }
    if (start_side === side && start_line >= line) {
      throw unprocessable('Pull request review thread start line must precede the end line.');
    }
    return hunk.text;
  }

  /** Where an anchor of this diff lies in a later one: nowhere once its lines changed or left the diff. */
  follow(anchor: Anchor, later: PullDiff): Anchor | undefined {
    const { path, line, side = 'RIGHT', start_line, start_side = side } = anchor;
    if (!later.#oldPaths.has(path)) return undefined;
    if (line === undefined || later === this) return anchor;
    const edits =
      side === 'RIGHT'
        ? hunksBetween(this.repo, this.commit, later.commit, [path], 0)
        : hunksBetween(this.repo, this.mergeBase, later.mergeBase, [this.#oldPaths.get(path) ?? path], 0);
    const first = start_side === side ? (start_line ?? line) : line;
    // With no old lines, `start` is the line that an insertion follows.
    const above = edits.filter(({ LEFT }) => LEFT.start + Math.max(LEFT.count, 1) <= first);
    const below = edits.filter(({ LEFT }) => LEFT.start + (LEFT.count === 0 ? 1 : 0) > line);
    if (above.length + below.length < edits.length) return undefined;
    const shift = above.reduce((sum, { LEFT, RIGHT }) => sum + RIGHT.count - LEFT.count, 0);
    if (!later.#hunkAt(path, side, line + shift)) return undefined;
    return { ...anchor, line: line + shift, start_line: start_line && start_line + (start_side === side ? shift : 0) };
  }

  #hunkAt(path: string, side: Side, line: number): Hunk | undefined {
    const paths = [path, this.#oldPaths.get(path) ?? path];
    const hunks = this.#hunks.get(path) ?? hunksBetween(this.repo, this.mergeBase, this.commit, paths, 3);
    this.#hunks.set(path, hunks);
    if (!Number.isInteger(line)) return undefined;
    return hunks.find(({ [side]: span }) => span && line >= span.start && line < span.start + span.count);
  }
}

function hunksBetween(repo: Repo, from: string, to: string, paths: string[], context: number): Hunk[] {
  const patch = repo.git('--literal-pathspecs', 'diff', '-M', `-U${context}`, from, to, '--', ...paths);
  return patch
    .split(/\n(?=@@ )/)
    .slice(1)
    .map((text) => {
      const [, oldStart, oldCount = 1, newStart, newCount = 1] =
        /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))?/.exec(text) ?? [];
      return {
        text,
        LEFT: { start: Number(oldStart), count: Number(oldCount) },
        RIGHT: { start: Number(newStart), count: Number(newCount) },
      };
    });
}
