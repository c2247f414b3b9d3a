import { posix } from 'node:path';
import { once } from '../../core/once.ts';
import { PathHistory, type Removal } from '../../git/renames.ts';
import type { Tree } from '../../git/tree.ts';

/** With neither `now` nor `removal`, this history never had the path. */
export interface Whereabouts {
  now?: string;
  /** The last thing that happened to it. */
  removal?: Removal;
  /** Of the cited commit, if it is in this history. */
  age?: number;
}

/** Where files and folders are in a tree. History is read only once something has to be traced. */
export class Places {
  readonly #past = once(async () => {
    const history = await PathHistory.of(this.tree);
    return { history, folders: byFolder(history.removedPaths()) };
  });

  static async of(tree: Tree): Promise<Places> {
    const entries = await tree.list('');
    const paths = entries.map(({ path }) => path);
    const opaque = entries.filter(({ kind }) => kind !== 'file').map(({ path }) => path);
    return new Places(tree, new Set([...paths, ...paths.flatMap(foldersOf)]), new Set(opaque));
  }

  private constructor(
    private readonly tree: Tree,
    private readonly present: Set<string>,
    private readonly opaque: Set<string>,
  ) {}

  /** What lies in a submodule or behind a link cannot be seen, and is taken to be there. */
  has(path: string): boolean {
    return this.present.has(path) || foldersOf(path).some((folder) => this.opaque.has(folder));
  }

  async trace(path: string, commit: string | undefined): Promise<Whereabouts> {
    const { history, folders } = await this.#past();
    const age = commit === undefined ? undefined : history.ageOf(commit);
    const follow = (file: string): Whereabouts => {
      const removal = history.trail(file, age).at(-1);
      const now = [removal?.renamedTo, file].find((place) => place !== undefined && this.has(place));
      return { now, removal, age };
    };
    const files = folders.get(path);
    if (!files || this.has(path)) return follow(path);
    // A folder went where the last of its surviving files went.
    const traces = files.map((file) => ({ file, ...follow(file) }));
    const kept = traces.find(({ now }) => now !== undefined);
    if (!kept?.now) return { removal: traces[0]?.removal, age };
    const inside = kept.file.slice(path.length);
    return { now: kept.now.endsWith(inside) ? kept.now.slice(0, -inside.length) : posix.dirname(kept.now), age };
  }
}

function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

function byFolder(paths: Iterable<string>): Map<string, string[]> {
  const folders = new Map<string, string[]>();
  for (const path of paths) {
    for (const folder of foldersOf(path)) {
      const files = folders.get(folder) ?? [];
      files.push(path);
      folders.set(folder, files);
    }
  }
  return folders;
}
