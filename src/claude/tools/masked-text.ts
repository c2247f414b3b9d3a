import { MASK, maskOf, maskSpans, type SecretSpan } from '../../core/redact.ts';
import type { Secrets } from '../../core/secrets.ts';
import { ToolError } from './tool.ts';

interface Hidden {
  mask: string;
  /** Where the mask starts in the shown text. */
  at: number;
  /** What the file has there. For text that only looks like a mask, that very text. */
  real: string;
  origin: number;
}

/** A file as the model saw it. What the model writes in its place gets the file's own secrets back. */
export class MaskedText {
  readonly shown: string;
  readonly #hidden: Hidden[];

  constructor(text: string, secrets: Secrets) {
    const spans = secrets.find(text);
    this.shown = maskSpans(text, spans);
    const byPlace = new Map<number, SecretSpan>();
    let shift = 0;
    for (const span of spans) {
      byPlace.set(span.start + shift, span);
      shift += maskOf(span.kind).length - (span.end - span.start);
    }
    this.#hidden = [...this.shown.matchAll(MASK)].map(({ 0: mask, index: at }) => {
      const span = byPlace.get(at);
      return { mask, at, real: span ? text.slice(span.start, span.end) : mask, origin: span?.origin ?? -1 };
    });
  }

  /** The file with `length` shown characters replaced at each of `starts`, which ascend. */
  replace(starts: number[], length: number, replacement: string): string {
    const parts: string[] = [];
    let next = 0;
    const takeUpTo = (end: number): Hidden[] => {
      const first = next;
      while ((this.#hidden[next]?.at ?? Infinity) < end) next++;
      const taken = this.#hidden.slice(first, next);
      const last = taken.at(-1);
      if (last && last.at + last.mask.length > end) {
        throw new ToolError(`That text cuts through ${last.mask}. Include all of it, or none.`);
      }
      return taken;
    };
    const keep = (from: number, to: number): string => {
      const kept = takeUpTo(to);
      return this.shown.slice(from, to).replace(MASK, () => kept.shift()?.real ?? '');
    };
    let from = 0;
    for (const start of starts) {
      parts.push(keep(from, start), this.#unmask(replacement, takeUpTo(start + length)));
      from = start + length;
    }
    return parts.join('') + keep(from, this.shown.length);
  }

  /** A secret goes back only where it is certain which one is meant, and never into another file. */
  #unmask(text: string, replaced: Hidden[]): string {
    const written = text.match(MASK) ?? [];
    const used = new Map<string, number>();
    return text.replace(MASK, (mask: string, at: number) => {
      const all = replaced.filter((hidden) => hidden.mask === mask);
      const nth = used.get(mask) ?? 0;
      used.set(mask, nth + 1);
      const isOneKey = all.every(({ origin }) => origin === all[0]?.origin);
      const inOrder = isOneKey && all.length === written.filter((each) => each === mask).length;
      const real = inOrder
        ? all[nth]?.real
        : (onlyValue(all) ?? onlyValue(all.filter((hidden) => lineUpTo(this.shown, hidden.at) === lineUpTo(text, at))));
      if (real !== undefined) return real;
      if (onlyValue(this.#hidden.filter((hidden) => hidden.mask === mask)) === mask) return mask;
      throw new ToolError(
        all.length === 0
          ? `${mask} stands for a secret that you cannot see, and it cannot be copied here. Leave the secret where it is, or have the code read it from the environment.`
          : `It is not clear which secret each ${mask} stands for. Use edit, with at most one secret in its text.`,
      );
    });
  }
}

function onlyValue(hidden: Hidden[]): string | undefined {
  return hidden.every(({ real }) => real === hidden[0]?.real) ? hidden[0]?.real : undefined;
}

function lineUpTo(text: string, at: number): string {
  return text.slice(text.lastIndexOf('\n', at) + 1, at).trim();
}
