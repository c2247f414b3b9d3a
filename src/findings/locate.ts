import { type ChangedFile, type DiffLine, linesOf } from '../core/change.ts';
import { quotePath } from '../core/patch.ts';
import { withoutPrivateKeys } from '../core/redact.ts';
import type { Finding } from '../core/report.ts';
import { truncate } from '../core/text.ts';
import { QuotableText, type Span, withoutSpace } from './quote.ts';

export type Side = 'head' | 'base';

/** The code that findings are checked against. */
export interface Code {
  files: ChangedFile[];
  /** Undefined when there is no such text file. */
  lines(path: string, side: Side): Promise<string[] | undefined>;
  /** False when decoding the head's file loses bytes. */
  isUtf8?(path: string): Promise<boolean>;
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

type Search = (text: QuotableText) => Span[];

/** A shorter quote, such as a brace, is evidence only on the very line that was named. */
const MIN_QUOTE_TO_MOVE = 4;
const MIN_QUOTE_TO_RELOCATE = 12;
const EXCERPT_MARGIN = 25;
const MAX_EXCERPT_LINE = 400;
const COMMENT_OR_BLANK = /^\s*(?:\/\/|\/\*|<!--|(?:#|\*|--)(?:\s|$)|\*\/|$)/;
const PROSE_FILE = /\.(?:mdx?|rst|txt|adoc)$/i;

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
    const added = numbersOf(this.#changed.get(path), 'added');
    const places = await this.#inHeadOrRemoved(path, (text) => text.find(quote));
    const distance = (place: Place): number => Math.max(place.line - (line ?? 0), (line ?? 0) - place.lineEnd, 0);
    const rank = (place: Place): number => {
      if (distance(place) === 0) return 0;
      return place.side === 'base' ? 2 : touches(place, added) ? 1 : 3;
    };
    const [best] = places.sort((a, b) => rank(a) - rank(b) || distance(a) - distance(b));
    return best && (distance(best) === 0 || withoutSpace(quote).length >= MIN_QUOTE_TO_MOVE) ? best : undefined;
  }

  /** On the named line, for a quote that is a few characters off. */
  async near({ path, line, quote }: Claim): Promise<Place | undefined> {
    if (line === undefined) return undefined;
    return (await this.#inHeadOrRemoved(path, (text) => [text.findNear(quote, line) ?? []].flat()))[0];
  }

  /** Where a quote that is to clear something stands in the file that it names. A comment is only a claim. */
  async evidence(file: string, quote: string): Promise<Place[]> {
    const path = await this.realPath(file.replace(/:\d+(?:-\d+)?$/, ''));
    if (path === undefined) return [];
    const places = await this.#inHeadOrRemoved(path, (text) => text.findEvidence(quote));
    return places.filter(
      ({ lines, line, lineEnd }) =>
        PROSE_FILE.test(path) || !lines.slice(line - 1, lineEnd).every((text) => COMMENT_OR_BLANK.test(text)),
    );
  }

  /** The lines around a place, numbered, for a prompt. */
  async excerpt({
    file,
    line = 1,
    line_end = line,
    side,
  }: Pick<Finding, 'file' | 'line' | 'line_end' | 'side'>): Promise<string> {
    if (!file) return '';
    const text = await this.#text(side ? (this.#changed.get(file)?.previousPath ?? file) : file, side ?? 'head');
    if (!text) return `=== ${quotePath(file)} does not exist`;
    const first = Math.max(1, line - EXCERPT_MARGIN);
    const lines = withoutPrivateKeys(text.lines).slice(first - 1, line_end + EXCERPT_MARGIN);
    const numbered = lines.map((code, index) => `${first + index}|${truncate(code, MAX_EXCERPT_LINE)}`);
    return [`=== ${quotePath(file)}${side ? ' (before the change)' : ''}`, ...numbered].join('\n');
  }

  async isUtf8(path: string): Promise<boolean> {
    return (await this.code.isUtf8?.(path)) ?? true;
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

  async #inHeadOrRemoved(path: string, search: Search): Promise<Place[]> {
    const file = this.#changed.get(path);
    const removed = numbersOf(file, 'removed');
    const inHead = await this.#places(path, path, 'head', search);
    const inBase = removed.size > 0 ? await this.#places(path, file?.previousPath ?? path, 'base', search) : [];
    return [...inHead, ...inBase.filter((place) => touches(place, removed))];
  }

  async #places(path: string, nameOnSide: string, side: Side, search: Search): Promise<Place[]> {
    const text = await this.#text(nameOnSide, side);
    if (!text) return [];
    const shown = this.#shown.get(text) ?? withoutPrivateKeys(text.lines);
    this.#shown.set(text, shown);
    return search(text).map((span) => ({ ...span, path, side, lines: text.lines, shown }));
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
