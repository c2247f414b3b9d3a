import { setImmediate } from 'node:timers/promises';
import { isSource, isText } from '../../core/file-kinds.ts';
import { inBatches } from '../../core/group.ts';
import { inBackground } from '../../core/once.ts';
import { quotePath, splitLines } from '../../core/patch.ts';
import { maskPrivateKeys, maskShapes } from '../../core/redact.ts';
import { truncate } from '../../core/text.ts';
import { grep } from '../../git/grep.ts';
import type { Tree } from '../../git/tree.ts';
import { type Definition, declaredOn, Outliner } from './outline.ts';

export interface Excerpt {
  path: string;
  line: number;
  lineEnd: number;
}

export interface Mention {
  path: string;
  line: number;
  /** The line looks like the start of its definition. */
  declares: boolean;
}

const MAX_FILE_BYTES = 2 ** 20;
const MAX_LINE_CHARACTERS = 300;
/** A name that more files declare, such as `close`, means nothing without its type. */
const MAX_DEFINING_FILES = 8;

/** Finds definitions and uses by name in one tree. Names are letters, digits and underscores. */
export class Symbols {
  readonly #lines = new Map<string, Promise<string[]>>();
  readonly #outlines = new Map<string, Promise<Definition[]>>();
  readonly #outliner: Outliner;

  constructor(
    private readonly tree: Tree,
    signal: AbortSignal,
  ) {
    this.#outliner = new Outliner(signal);
  }

  /** Reads these files with one git process. */
  load(paths: string[]): void {
    const wanted = [...new Set(paths)].filter((path) => !this.#lines.has(path));
    const reading = this.#read(wanted);
    for (const path of wanted) this.#lines.set(path, inBackground(reading.then((texts) => texts.get(path) ?? [])));
  }

  /** Empty for what is no text file, or is very large. */
  async lines(path: string): Promise<string[]> {
    this.load([path]);
    return (await this.#lines.get(path)) ?? [];
  }

  outline(path: string): Promise<Definition[]> {
    const outline = this.#outlines.get(path) ?? this.#outliner.outline(path, this.lines(path));
    this.#outlines.set(path, outline);
    return outline;
  }

  /** Settles once the outlines that were asked for are done, and the parser is free. */
  async idle(): Promise<void> {
    await Promise.allSettled(this.#outlines.values());
    await setImmediate();
  }

  /** Undefined when there are too many files to look into. */
  async definitions(name: string, mentions: Mention[]): Promise<Excerpt[] | undefined> {
    const paths = [...new Set(mentions.flatMap(({ path, declares }) => (declares ? path : [])))];
    if (paths.length > MAX_DEFINING_FILES) return undefined;
    this.load(paths);
    const found = paths.map(async (path) =>
      (await this.outline(path)).filter((each) => each.name === name).map((each) => ({ ...each, path })),
    );
    return (await Promise.all(found)).flat();
  }

  /** The lines of source files that hold each name. A name with no entry is too common to list. */
  async mentions(names: string[], isSearched?: (path: string) => boolean): Promise<Map<string, Mention[]>> {
    if (names.length === 0) return new Map();
    const within = isSearched && (await this.tree.list('')).map(({ path }) => path).filter(isSearched);
    if (within?.length === 0) return new Map();
    const { matches, stopped } = await grep(this.tree, { pattern: `\\b(?:${names.join('|')})\\b`, within });
    if (stopped) {
      // A cut-off search says nothing of any name, so the common ones are found by halving.
      if (names.length === 1 || stopped === 'time') return new Map();
      const halves = await Promise.all(
        inBatches(names, Math.ceil(names.length / 2)).map((half) => this.mentions(half, isSearched)),
      );
      return new Map(halves.flatMap((half) => [...half]));
    }
    const mentions = new Map(names.map((name): [string, Mention[]] => [name, []]));
    for (const { path, line, text } of matches) {
      if (!isSource(path) || text.length > MAX_LINE_CHARACTERS) continue;
      const declared = declaredOn(text);
      for (const word of new Set(text.match(/\w+/g)))
        mentions.get(word)?.push({ path, line, declares: declared === word });
    }
    return mentions;
  }

  async render({ path, line, lineEnd }: Excerpt, heading = ''): Promise<string> {
    const lines = (await this.lines(path)).slice(line - 1, lineEnd);
    const numbered = lines.map((text, at) => `${line + at}|${truncate(maskShapes(text), MAX_LINE_CHARACTERS)}`);
    return [`=== ${quotePath(path)}${heading && ` (${heading})`}`, ...numbered].join('\n');
  }

  async #read(paths: string[]): Promise<Map<string, string[]>> {
    const found = await Promise.all(paths.map((path) => this.tree.find(path)));
    const entries = found.flatMap((entry) => (entry?.kind === 'file' && entry.size <= MAX_FILE_BYTES ? entry : []));
    const contents = await this.tree.read(entries);
    return new Map(
      entries.map(({ path }, index) => {
        const bytes = contents[index] ?? new Uint8Array();
        return [path, isText(bytes) ? maskPrivateKeys(splitLines(new TextDecoder().decode(bytes))) : []];
      }),
    );
  }
}
