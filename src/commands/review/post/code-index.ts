import { sha256 } from '../../../core/hash.ts';
import type { Span } from '../../../findings/quote.ts';
import type { CodeMark } from '../../../report/comment/state.ts';

const CONTEXT_LINES = 3;
const BASE = 0x01000193;

export interface Whereabouts extends Span {
  /** False when the lines were changed or removed, and this is only where they would be. */
  intact: boolean;
}

/** Finds lines again by their hash, so that following a finding needs no earlier commit. */
export class CodeIndex {
  /** A rolling hash of the first n lines, which makes the hash of any span one step. */
  readonly #prefixes = [0];
  readonly #powers = [1];

  constructor(readonly lines: string[]) {
    for (const [index, line] of lines.entries()) {
      const hash = Number.parseInt(sha256(line).slice(0, 8), 16);
      this.#prefixes.push((Math.imul(this.#prefixes[index] ?? 0, BASE) + hash) | 0);
      this.#powers.push(Math.imul(this.#powers[index] ?? 0, BASE));
    }
  }

  mark({ line, lineEnd }: Span): CodeMark {
    const length = lineEnd - line + 1;
    const hash = this.#hash(line, length);
    const copies = this.#starts(hash, length).length;
    // Neighbours say where the lines are only if they occur once.
    const unique = (start: number): string | undefined => {
      const neighbours = this.#hash(start, CONTEXT_LINES);
      return this.#starts(neighbours, CONTEXT_LINES).length === 1 ? neighbours.toString(36) : undefined;
    };
    return {
      hash: hash.toString(36),
      copies: copies > 1 ? copies : undefined,
      above: unique(line - CONTEXT_LINES),
      below: unique(lineEnd + 1),
      around: this.around({ line, lineEnd }),
    };
  }

  /** A hash of the nearest lines of code on both sides. Blank lines and indentation play no part. */
  around({ line, lineEnd }: Span): string {
    const nearby = (from: number, step: number): string[] => {
      const code: string[] = [];
      for (let at = from; at >= 1 && at <= this.lines.length && code.length < CONTEXT_LINES; at += step) {
        const text = this.lines[at - 1]?.trim();
        if (text) code.push(text);
      }
      return code;
    };
    return sha256(JSON.stringify([nearby(line - 1, -1), nearby(lineEnd + 1, 1)])).slice(0, 6);
  }

  /** `was` is where the lines were when they were marked. */
  find({ hash, copies = 1, above, below }: CodeMark, was: Span): Whereabouts {
    const length = was.lineEnd - was.line + 1;
    const startsOf = (text: string | undefined, lines: number): number[] =>
      text ? this.#starts(Number.parseInt(text, 36), lines) : [];
    const starts = startsOf(hash, length);
    const expected = [
      ...startsOf(above, CONTEXT_LINES).map((start) => start + CONTEXT_LINES),
      ...startsOf(below, CONTEXT_LINES).map((start) => start - length),
    ];
    const at = (line: number, intact: boolean): Whereabouts => ({ line, lineEnd: line + length - 1, intact });
    const present = new Set(starts);
    const placed = nearest(
      expected.filter((start) => present.has(start)),
      was.line,
    );
    if (placed !== undefined) return at(placed, true);
    const guess = Math.max(1, nearest(expected, was.line) ?? was.line);
    // One of several identical places is gone, and none of the others has this one's neighbours.
    const lostCopy = starts.length < copies && (above !== undefined || below !== undefined);
    const moved = lostCopy ? undefined : nearest(starts, guess);
    return at(moved ?? guess, moved !== undefined);
  }

  /** NaN, which equals nothing, for a span that leaves the file. */
  #hash(line: number, length: number): number {
    const before = this.#prefixes[line - 1];
    const through = this.#prefixes[line - 1 + length];
    if (before === undefined || through === undefined) return Number.NaN;
    return (through - Math.imul(before, this.#powers[length] ?? 0)) >>> 0;
  }

  #starts(hash: number, length: number): number[] {
    const starts: number[] = [];
    for (let line = 1; line + length - 1 <= this.lines.length; line++) {
      if (this.#hash(line, length) === hash) starts.push(line);
    }
    return starts;
  }
}

export function nearest(lines: number[], to: number): number | undefined {
  return lines.toSorted((a, b) => Math.abs(a - to) - Math.abs(b - to))[0];
}
