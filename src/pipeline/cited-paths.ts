import { posix } from 'node:path';
import type { FileEntry, FileSource } from '../core/files.ts';

export interface CheckedPath {
  /** As the repository would spell it: no backticks, `./`, closing slash or line. */
  path: string;
  line?: number;
  /** Completes "`path` …". Undefined when the citation holds. */
  problem?: string;
  /** The one existing path that was probably meant. */
  suggestion?: string;
}

const LINES = /(?::|#L)(\d+)(?:[-–:]L?\d+)?$/;
const PATH_LIKE = /^[\p{L}\p{N}_.@()[\]+-]+(?:\/[\p{L}\p{N}_.@()[\]+-]*)+$/u;

/** Checks the files and folders that a model cites against the repository. */
export class CitedPaths {
  readonly #files: Map<string, FileEntry>;
  readonly #folders = new Set(['.']);
  readonly #byStem: Map<string, string[]> = new Map();
  readonly #lineCounts = new Map<FileEntry, Promise<number>>();

  static async of(tree: FileSource): Promise<CitedPaths> {
    return new CitedPaths(tree, await tree.list(''));
  }

  private constructor(
    private readonly tree: FileSource,
    entries: FileEntry[],
  ) {
    this.#files = new Map(entries.map((entry) => [entry.path, entry]));
    for (const { path } of entries) {
      for (const { index } of path.matchAll(/\//g)) this.#folders.add(path.slice(0, index));
    }
    for (const path of [...this.#files.keys(), ...this.#folders]) {
      const namesakes = this.#byStem.get(stemOf(path)) ?? [];
      namesakes.push(path);
      this.#byStem.set(stemOf(path), namesakes);
    }
  }

  /** `cited` is a file, a folder or `path:line`, with or without backticks. A new path must not exist yet. */
  async check(cited: string, { isNew = false }: { isNew?: boolean } = {}): Promise<CheckedPath> {
    const place = this.#has(cited) ? { path: cited } : placeOf(cited);
    const { path, line } = place;
    if (path === '..' || path.startsWith('../')) return { ...place, problem: 'is outside the repository' };
    if (isNew) return this.#has(path) ? { ...place, problem: 'is called new, but exists' } : place;
    if (!this.#has(path)) return { ...place, problem: 'does not exist', suggestion: this.#nearMatch(path) };
    const file = this.#files.get(path);
    if (line === undefined || file?.kind !== 'file') return place;
    return line >= 1 && line <= (await this.#lineCount(file)) ? place : { ...place, problem: `has no line ${line}` };
  }

  /**
   * The code spans of a text that name a path. Each has a slash, and starts in a folder of the repository or ends
   * like one of its files, so that `application/json` and `/api/orders` are not taken for one.
   */
  citedIn(text: string): string[] {
    const spans = [...text.matchAll(/`([^`\s]{1,300})`/g)].map(([, span = '']) => span);
    return [...new Set(spans)].filter((span) => {
      const { path } = placeOf(span);
      if (span.startsWith('/') || !PATH_LIKE.test(span.replace(LINES, ''))) return false;
      return this.#folders.has(path.split('/')[0] ?? '') || (posix.extname(path) && this.#byStem.has(stemOf(path)));
    });
  }

  /** Whether the cited file or folder exists, whatever line the citation names. */
  exists(cited: string): boolean {
    const { path } = placeOf(cited);
    return this.#has(cited) || (path !== '.' && this.#has(path));
  }

  #has(path: string): boolean {
    return this.#files.has(path) || this.#folders.has(path);
  }

  /** By the same ending, else the same name, else the same name with another extension, in any case. */
  #nearMatch(path: string): string | undefined {
    const namesakes = this.#byStem.get(stemOf(path)) ?? [];
    const endingIn = (end: string): string[] =>
      namesakes.filter((candidate) => `/${candidate.toLowerCase()}`.endsWith(`/${end.toLowerCase()}`));
    const beside = namesakes.filter((candidate) => posix.dirname(candidate) === posix.dirname(path));
    const closest = [endingIn(path), endingIn(posix.basename(path)), beside].find((matches) => matches.length > 0);
    return closest?.length === 1 ? closest[0] : undefined;
  }

  #lineCount(file: FileEntry): Promise<number> {
    const count =
      this.#lineCounts.get(file) ??
      this.tree.read([file]).then(([bytes]) => new TextDecoder().decode(bytes).replace(/\n$/, '').split('\n').length);
    this.#lineCounts.set(file, count);
    return count;
  }
}

/** One sentence on a citation that does not hold. */
export function describeProblem({ path, problem, suggestion }: CheckedPath): string {
  return `\`${path}\` ${problem}${suggestion ? `; the nearest is \`${suggestion}\`` : ''}.`;
}

function placeOf(cited: string): Pick<CheckedPath, 'path' | 'line'> {
  const bare = cited.replaceAll('`', '').trim();
  const line = LINES.exec(bare)?.[1];
  const path = posix.normalize(`./${bare.replace(LINES, '')}`).replace(/\/$/, '');
  return line === undefined ? { path } : { path, line: Number(line) };
}

function stemOf(path: string): string {
  return posix.parse(path).name.toLowerCase();
}
