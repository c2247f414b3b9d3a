import type { FileEntry, FileSource } from '../core/files.ts';
import { sum } from '../core/group.ts';
import { once } from '../core/once.ts';
import type { Git } from './git.ts';

export interface TreeEntry extends FileEntry {
  object: string;
  mode: string;
}

const KINDS: Record<string, FileEntry['kind']> = { '120000': 'symlink', '160000': 'submodule' };
/** Several stages read the same files, and each git process costs more than keeping them. */
const MAX_KEPT_BYTES = 32 * 2 ** 20;
const UNREADABLE_BLOB = /(^|\0)\d+ blob \w+ +BAD\t/;

/** The files of one commit or tree, read from git's objects with no checkout. */
export class Tree implements FileSource {
  readonly #listings = new Map<string, Promise<TreeEntry[]>>();
  readonly #blobs = new Map<string, Uint8Array>();
  #keptBytes = 0;
  readonly #byPath = once(async () => new Map((await this.list('')).map((entry) => [entry.path, entry])));

  constructor(
    readonly git: Git,
    readonly id: string,
  ) {}

  async list(path: string): Promise<TreeEntry[]> {
    const above = ['', path.split('/')[0] ?? ''].find((folder) => folder !== path && this.#listings.has(folder));
    if (above !== undefined) {
      return (await this.list(above)).filter((entry) => entry.path === path || entry.path.startsWith(`${path}/`));
    }
    const listing = this.#listings.get(path) ?? this.#listWithGit(path === '' ? [] : [`:(literal)${path}`]);
    this.#listings.set(path, listing);
    return listing;
  }

  /** The entry with exactly this path. It lists the whole tree once, to make many look-ups cheap. */
  async find(path: string): Promise<TreeEntry | undefined> {
    return (await this.#byPath()).get(path);
  }

  async read(entries: readonly FileEntry[]): Promise<Uint8Array[]> {
    const wanted = entries as TreeEntry[];
    const fresh = await this.#readWithGit(
      wanted.filter(({ kind, object }) => kind !== 'submodule' && !this.#blobs.has(object)),
    );
    return wanted.map(({ object }) => fresh.get(object) ?? this.#blobs.get(object) ?? new Uint8Array());
  }

  async #readWithGit(blobs: TreeEntry[]): Promise<Map<string, Uint8Array>> {
    const contents = new Map<string, Uint8Array>();
    if (blobs.length === 0) return contents;
    const input = blobs.map((entry) => `${entry.object}\n`).join('');
    const length = sum(blobs, ({ object, size }) => `${object} blob ${size}\n\n`.length + size);
    const isWhole = (stdout: Buffer): boolean => stdout.length === length;
    const output = await this.git.bytes(['cat-file', '--batch', '--buffer'], { input, isWhole });
    let offset = 0;
    for (const { object, size } of blobs) {
      const start = output.indexOf('\n', offset) + 1;
      offset = start + size + 1;
      contents.set(object, output.subarray(start, start + size));
    }
    if (this.#keptBytes + length <= MAX_KEPT_BYTES) {
      this.#keptBytes += length;
      for (const [object, bytes] of contents) this.#blobs.set(object, bytes);
    }
    return contents;
  }

  async #listWithGit(pathspec: string[]): Promise<TreeEntry[]> {
    const output = await this.git.text(['ls-tree', '-r', '-l', '-z', '--full-tree', this.id, '--', ...pathspec], {
      isWhole: (stdout) => !UNREADABLE_BLOB.test(stdout.toString('latin1')),
    });
    return output
      .split('\0')
      .slice(0, -1)
      .map((record) => {
        const tab = record.indexOf('\t');
        const [mode = '', , object = '', size] = record.slice(0, tab).split(/ +/);
        return { path: record.slice(tab + 1), kind: KINDS[mode] ?? 'file', size: Number(size) || 0, object, mode };
      });
  }
}

export function emptyTree(git: Git): Promise<string> {
  return git.text(['hash-object', '-t', 'tree', '/dev/null']);
}
