import type { FileEntry, FileSource } from '../core/files.ts';
import { once } from '../core/once.ts';
import type { Git } from './git.ts';

export interface TreeEntry extends FileEntry {
  object: string;
  mode: string;
}

const KINDS: Record<string, FileEntry['kind']> = { '120000': 'symlink', '160000': 'submodule' };
const UNREADABLE_BLOB = /(^|\0)\d+ blob \w+ +BAD\t/;

/** The files of one commit or tree, read from git's objects with no checkout. */
export class Tree implements FileSource {
  #everything: Promise<TreeEntry[]> | undefined;
  readonly #byPath = once(async () => new Map((await this.list('')).map((entry) => [entry.path, entry])));

  constructor(
    readonly git: Git,
    readonly id: string,
  ) {}

  async list(path: string): Promise<TreeEntry[]> {
    if (path === '') {
      this.#everything ??= this.#listWithGit([]);
      return this.#everything;
    }
    if (!this.#everything) return this.#listWithGit([`:(literal)${path}`]);
    return (await this.#everything).filter((entry) => entry.path === path || entry.path.startsWith(`${path}/`));
  }

  /** The entry with exactly this path. It lists the whole tree once, to make many look-ups cheap. */
  async find(path: string): Promise<TreeEntry | undefined> {
    return (await this.#byPath()).get(path);
  }

  async read(entries: readonly FileEntry[]): Promise<Uint8Array[]> {
    const blobs = (entries as TreeEntry[]).filter((entry) => entry.kind !== 'submodule');
    const input = blobs.map((entry) => `${entry.object}\n`).join('');
    const length = blobs.reduce((sum, { object, size }) => sum + `${object} blob ${size}\n\n`.length + size, 0);
    const isWhole = (stdout: Buffer): boolean => stdout.length === length;
    const output = input ? await this.git.bytes(['cat-file', '--batch'], { input, isWhole }) : Buffer.alloc(0);
    let offset = 0;
    return entries.map((entry) => {
      if (entry.kind === 'submodule') return new Uint8Array();
      const start = output.indexOf('\n', offset) + 1;
      offset = start + entry.size + 1;
      return output.subarray(start, start + entry.size);
    });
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
