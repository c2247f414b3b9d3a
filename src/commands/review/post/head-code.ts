import { type ChangedFile, linesOf } from '../../../core/change.ts';
import { sha256 } from '../../../core/hash.ts';
import { QuotableText, type Span } from '../../../findings/quote.ts';
import type { CodeMark, Tracked } from '../../../report/comment/state.ts';
import { CodeIndex, nearest } from './code-index.ts';

export type Place = Pick<Tracked, 'file' | 'line' | 'line_end' | 'side'>;

/** What became of an earlier finding's code. */
export interface Trace {
  place: Place;
  changed: boolean;
  /** Its lines are as they were, but the code next to them is not, or the pull request has taken back its edits to the file. */
  changedAround?: boolean;
}

export interface HeadSource {
  commit: string;
  /** The pull request's diff. */
  files: ChangedFile[];
  /** The diff from the last complete review's commit; undefined if there is none, or it is gone. */
  sinceBaseline: ChangedFile[] | undefined;
  /** Undefined when there is no such file. */
  lines(path: string): Promise<string[] | undefined>;
}

/** The reviewed commit's code, as far as following findings needs it. */
export class HeadCode {
  readonly #indexes = new Map<string, CodeIndex | undefined>();
  readonly #renames: Map<string | undefined, string>;
  readonly #changed: Map<string, ChangedFile>;
  readonly #pushed: Map<string, ChangedFile>;

  constructor(readonly source: HeadSource) {
    const { files, sinceBaseline = [] } = source;
    this.#renames = new Map([...files, ...sinceBaseline].map(({ previousPath, path }) => [previousPath, path]));
    this.#changed = new Map(files.map((file) => [file.path, file]));
    this.#pushed = new Map(sinceBaseline.map((file) => [file.path, file]));
  }

  /** A finding without lines in the head has its whole file as its code, and one without a file the commit. */
  async mark(place: Place): Promise<CodeMark> {
    const index = await this.#index(place.file);
    const span = spanOf(place);
    if (index && span) return index.mark(span);
    return { hash: sha256(place.file ? (index?.lines.join('\n') ?? '') : this.source.commit).slice(0, 8) };
  }

  /** Where an earlier finding is now, and whether its code has changed. */
  async follow(earlier: Tracked): Promise<Trace> {
    const file = await this.#pathOf(earlier);
    const { line, line_end, side, code, quote } = earlier;
    const same = { file, line, line_end, side };
    const index = await this.#index(file);
    const span = spanOf(earlier);
    if (code && span) {
      const found = index?.find(code, span);
      const newNeighbours = found && code.around !== undefined && code.around !== index?.around(found);
      const withdrawn = this.#pushed.has(file) && !this.#changed.has(file);
      const changedAround = found?.intact && (newNeighbours || withdrawn);
      return { place: found ? placeOf(file, found) : same, changed: !found?.intact, changedAround };
    }
    if (code) return { place: same, changed: (await this.mark(same)).hash !== code.hash };
    if (!quote) return { place: same, changed: this.source.sinceBaseline !== undefined && !this.wasRead(same) };
    const spans = new QuotableText(index?.lines ?? []).find(quote);
    const start = nearest(
      spans.map((found) => found.line),
      line ?? 1,
    );
    const found = spans.find((candidate) => candidate.line === start);
    return { place: found ? placeOf(file, found) : same, changed: !found };
  }

  /** Whether the last complete review saw these very lines. */
  wasRead(place: Place): boolean {
    if (!this.source.sinceBaseline) return false;
    if (!place.file) return this.#pushed.size === 0;
    const file = this.#pushed.get(place.file);
    const span = spanOf(place);
    if (!file || !span || file.content !== 'text') return !file;
    return !linesOf(file).some(
      ({ kind, headLine = 0 }) => kind === 'added' && headLine >= span.line && headLine <= span.lineEnd,
    );
  }

  async #pathOf(earlier: Tracked): Promise<string> {
    const { file, code } = earlier;
    if (!file || (await this.#index(file))) return file;
    const renamed = this.#renames.get(file);
    const span = spanOf(earlier);
    if (renamed || !code || !span) return renamed ?? file;
    // Git sees no rename if most of the file changed too, or if the commit with its old name is gone.
    for (const { path, status } of this.source.files) {
      if (status !== 'added' && status !== 'renamed') continue;
      if ((await this.#index(path))?.find(code, span).intact) return path;
    }
    return file;
  }

  async #index(path: string): Promise<CodeIndex | undefined> {
    if (path && !this.#indexes.has(path)) {
      const lines = await this.source.lines(path);
      this.#indexes.set(path, lines && new CodeIndex(lines));
    }
    return this.#indexes.get(path);
  }
}

function spanOf({ line, line_end, side }: Place): Span | undefined {
  return line === undefined || side === 'base' ? undefined : { line, lineEnd: line_end ?? line };
}

function placeOf(file: string, { line, lineEnd }: Span): Place {
  return { file, line, line_end: lineEnd > line ? lineEnd : undefined };
}
