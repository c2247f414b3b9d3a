import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Sandbox, Shell } from '../../claude/sandbox/sandbox.ts';
import { inBatches } from '../../core/group.ts';
import type { Tree, TreeEntry } from '../../git/tree.ts';
import { mirror } from '../../system/mirror.ts';
import { replaceFile } from '../../system/write-file.ts';

/** A tree, with new content for some of its files. */
export interface Version {
  tree: Tree;
  edits?: Record<string, string>;
}

/** By path: the mode and the id of each file. */
type Listing = Record<string, string>;

const FILES_PER_READ = 500;

/**
 * A checkout and a home, as the set-up left them. Commands run in a copy, which is always at the same path, since
 * installed programs remember theirs. It has no git directory. Its user holds the lock.
 */
export class Bench {
  readonly prepared: string;
  readonly root: string;
  readonly #live: string;
  readonly #listing: string;
  readonly #stamp: string;

  constructor(
    private readonly directory: string,
    private readonly sandbox: Sandbox,
    private readonly env: Record<string, string>,
  ) {
    this.prepared = join(directory, 'prepared');
    this.#live = join(directory, 'live');
    this.root = join(this.#live, 'checkout');
    this.#listing = join(directory, 'files.json');
    this.#stamp = join(directory, 'restored');
  }

  get isPrepared(): boolean {
    return existsSync(this.#listing);
  }

  /** Starts again from nothing but these files. */
  async clear(tree: Tree): Promise<void> {
    this.remove();
    mkdirSync(this.root, { recursive: true, mode: 0o700 });
    await this.#write({ tree }, {});
  }

  remove(): void {
    // First, so that a half-removed bench does not pass for a prepared one.
    rmSync(this.#listing, { force: true });
    rmSync(this.directory, { recursive: true, force: true });
  }

  /** Keeps the files as they are now. `tree` is what `clear` was given. */
  async keep(tree: Tree): Promise<void> {
    rmSync(join(this.root, '.git'), { recursive: true, force: true });
    mirror(this.#live, this.prepared);
    await writeFile(this.#stamp, '');
    await replaceFile(this.#listing, JSON.stringify(listingOf(await tree.list(''))));
  }

  /** Undoes all that commands have done since, and puts this version's files in place. */
  async checkOut(version: Version): Promise<void> {
    mirror(this.prepared, this.#live, statSync(this.#stamp, { throwIfNoEntry: false })?.ctimeMs);
    await writeFile(this.#stamp, String(Date.now()));
    utimesSync(this.directory, new Date(), new Date());
    await this.#write(version, JSON.parse(readFileSync(this.#listing, 'utf8')) as Listing);
  }

  shell({ offline }: { offline: boolean }): Shell {
    const home = join(this.#live, 'home');
    return this.sandbox.shell({ root: this.root, gitDirectory: this.root }, { home, env: this.env, offline });
  }

  async #write({ tree, edits = {} }: Version, present: Listing): Promise<void> {
    const entries = await tree.list('');
    const wanted = listingOf(entries);
    for (const path of Object.keys(present)) if (!Object.hasOwn(wanted, path)) this.#vacate(path);
    const differing = entries.filter(({ path }) => present[path] !== wanted[path] || Object.hasOwn(edits, path));
    for (const batch of inBatches(differing, FILES_PER_READ)) {
      const contents = await tree.read(batch);
      for (const [index, { path, kind, mode }] of batch.entries()) {
        const file = this.#vacate(path);
        const content = Object.hasOwn(edits, path) ? (edits[path] ?? '') : (contents[index] ?? '');
        if (file === undefined) continue;
        if (kind === 'submodule') mkdirSync(file);
        else if (kind === 'symlink') symlinkSync(Buffer.from(content), file);
        else await writeFile(file, content, { mode: mode === '100755' ? 0o755 : 0o644, flag: 'wx' });
      }
    }
  }

  /** Frees a path, with real folders above it: a link there could lead anywhere. Undefined for one that git refuses. */
  #vacate(path: string): string | undefined {
    const names = path.split('/');
    if (names.some((name) => /^(\.{0,2}|\.git)$/i.test(name))) return undefined;
    let at = this.root;
    for (const [depth, name] of names.entries()) {
      at = join(at, name);
      const isFolder = depth < names.length - 1;
      if (isFolder && lstatSync(at, { throwIfNoEntry: false })?.isDirectory()) continue;
      rmSync(at, { recursive: true, force: true });
      if (isFolder) mkdirSync(at);
    }
    return at;
  }
}

function listingOf(entries: TreeEntry[]): Listing {
  return Object.fromEntries(entries.map(({ path, mode, object }) => [path, `${mode} ${object}`]));
}
