import { type ChangedFile, type DiffLine, linesOf } from '../core/change.ts';
import { withoutPrivateKeys } from '../core/redact.ts';
import { QuotableText, type Span, withoutSpace } from './quote.ts';

export type Side = 'head' | 'base';

/** The code that findings are checked against. */
export interface Code {
  files: ChangedFile[];
  /** Undefined when there is no such text file. */
  lines(path: string, side: Side): Promise<string[] | undefined>;
}

export interface Place extends Span {
  path: string;
  side: Side;
  /** The whole file on that side. */
  lines: string[];
  /** The same lines, fit to be shown. */
  shown: string[];
}

export interface Claim {
  path: string;
  line: number | undefined;
  quote: string;
}

/** A shorter quote, such as a brace, is evidence only on the very line that was named. */
const MIN_QUOTE_TO_MOVE = 4;
const MIN_QUOTE_TO_RELOCATE = 12;

/** Finds where quoted code really is. */
export class Locator {
  readonly #changed: Map<string, ChangedFile>;
  readonly #texts = new Map<string, Promise<QuotableText | undefined>>();
  readonly #shown = new Map<QuotableText, string[]>();
  #patches: { path: string; text: QuotableText }[] | undefined;

  constructor(private readonly code: Code) {
    this.#changed = new Map(code.files.map((file) => [file.path, file]));
  }

  changedFile(path: string): ChangedFile | undefined {
    return this.#changed.get(path);
  }

  /** The path as the repository spells it, for one with `./` or a diff's `b/` in front. */
  async realPath(path: string): Promise<string | undefined> {
    for (const candidate of new Set([path, path.trim().replace(/^(\.?\/|[ab]\/)/, '')])) {
      if (this.#changed.has(candidate) || (await this.#text(candidate, 'head'))) return candidate;
    }
    return undefined;
  }

  /** In the named file: on the named line, else on a changed line, else the nearest match. */
  async inFile({ path, line, quote }: Claim): Promise<Place | undefined> {
    const file = this.#changed.get(path);
    const added = numbersOf(file, 'added');
    const removed = numbersOf(file, 'removed');
    const inHead = await this.#places(path, path, 'head', quote);
    const inBase = removed.size > 0 ? await this.#places(path, file?.previousPath ?? path, 'base', quote) : [];
    const places = [...inHead, ...inBase.filter((place) => touches(place, removed))];
    const distance = (place: Place): number => Math.max(place.line - (line ?? 0), (line ?? 0) - place.lineEnd, 0);
    const rank = (place: Place): number => {
      if (distance(place) === 0) return 0;
      return place.side === 'base' ? 2 : touches(place, added) ? 1 : 3;
    };
    const [best] = places.sort((a, b) => rank(a) - rank(b) || distance(a) - distance(b));
    return best && (distance(best) === 0 || withoutSpace(quote).length >= MIN_QUOTE_TO_MOVE) ? best : undefined;
  }

  /** In the one changed file whose patch holds the quote. */
  async elsewhere(quote: string): Promise<Place | undefined> {
    if (withoutSpace(quote).length < MIN_QUOTE_TO_RELOCATE) return undefined;
    this.#patches ??= this.code.files.map((file) => ({
      path: file.path,
      text: new QuotableText(linesOf(file).flatMap((line) => (line.kind === 'removed' ? [] : [line.text]))),
    }));
    const [only, ...others] = this.#patches.filter(({ text }) => text.find(quote).length > 0);
    return only && others.length === 0 ? this.inFile({ path: only.path, line: undefined, quote }) : undefined;
  }

  async #places(path: string, nameOnSide: string, side: Side, quote: string): Promise<Place[]> {
    const text = await this.#text(nameOnSide, side);
    if (!text) return [];
    const shown = this.#shown.get(text) ?? withoutPrivateKeys(text.lines);
    this.#shown.set(text, shown);
    return text.find(quote).map((span) => ({ ...span, path, side, lines: text.lines, shown }));
  }

  #text(path: string, side: Side): Promise<QuotableText | undefined> {
    const key = `${side}:${path}`;
    const text = this.#texts.get(key) ?? this.code.lines(path, side).then((lines) => lines && new QuotableText(lines));
    this.#texts.set(key, text);
    return text;
  }
}

function numbersOf(file: ChangedFile | undefined, kind: DiffLine['kind']): Set<number | undefined> {
  const lines = file ? linesOf(file).filter((line) => line.kind === kind) : [];
  return new Set(lines.map((line) => line.headLine ?? line.baseLine));
}

function touches({ line, lineEnd }: Span, numbers: Set<number | undefined>): boolean {
  for (let number = line; number <= lineEnd; number++) if (numbers.has(number)) return true;
  return false;
}
