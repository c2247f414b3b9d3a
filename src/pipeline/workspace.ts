import { realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, resolve } from 'node:path';
import { UserError } from '../core/errors.ts';
import type { FileSource } from '../core/files.ts';
import type { Checkout } from '../git/checkout.ts';
import type { Tree } from '../git/tree.ts';
import { directorySource } from '../knowledge/directory-source.ts';
import { pathInside } from '../system/paths.ts';

const MAX_LINKS = 8;

/** The checkout holds the change under review, so its settings must be read from this base instead. */
export interface TrustedBase {
  checkout: Checkout;
  /** For messages, such as `main`. */
  name: string;
  tree(): Promise<Tree>;
  /** Told of a file that the checkout has otherwise, when that may be the user's own edit. */
  onDifference?(path: string): void;
}

/** A file or folder that a setting named. */
export interface Located {
  files: FileSource;
  /** Its path within `files`. */
  path: string;
  origin: { base: Tree } | { disk: string };
}

/** Files that steer a run, named relative to the working directory. A change never sets the rules of its own review. */
export class Workspace {
  constructor(
    readonly cwd: string,
    private readonly base?: TrustedBase,
  ) {}

  /** Names a path as this workspace reads it. */
  describe(path: string): string {
    return this.base ? `${path} (on ${this.base.name})` : path;
  }

  /** A single file's bytes. With a base, a file that only the checkout has does not exist. */
  async readFile(path: string): Promise<Uint8Array | undefined> {
    const bytes = await this.#read(path);
    if (this.base?.onDifference) {
      const own = await new Workspace(this.cwd).readFile(path).catch(() => undefined);
      if (own && !(bytes && Buffer.compare(own, bytes) === 0)) this.base.onDifference(path);
    }
    return bytes;
  }

  async #read(path: string): Promise<Uint8Array | undefined> {
    const absolute = resolve(this.cwd, path);
    const target = this.base ? await followOnBase(this.base, absolute) : absolute;
    const located = (this.base && (await this.#onBase(this.base, target))) ?? (await onDisk(target));
    const [entry] = (await located?.files.list(located.path)) ?? [];
    if (!located || entry?.path !== located.path) return undefined;
    if (entry.kind !== 'file') throw new UserError(`${this.describe(path)} is not a plain file. Make it one.`);
    return (await located.files.read([entry]))[0];
  }

  /** `setting` names the flag or key in messages. Files that git does not track cannot come from a pull request. */
  async locate(path: string, setting: string): Promise<Located> {
    const written = resolve(this.cwd, path.replace(/^~(?=\/|$)/, homedir));
    const absolute = this.base ? await followOnBase(this.base, written) : written;
    const real = await realpath(absolute).catch(() => absolute);
    for (const spelling of this.base ? new Set([absolute, real]) : []) {
      const trusted = await this.#trusted(spelling, `${setting} ${path}`);
      if (trusted) return trusted;
    }
    const located = await onDisk(absolute);
    if (!located) throw new UserError(`${setting} ${path} does not exist (looked for ${absolute}).`);
    return located;
  }

  async #trusted(absolute: string, named: string): Promise<Located | undefined> {
    const inside = this.base && pathInside(this.base.checkout.root, absolute);
    if (!this.base || inside === undefined) return undefined;
    const located = await this.#onBase(this.base, absolute);
    const [first] = (await located?.files.list(inside)) ?? [];
    // A submodule's files are not in the base's tree, and the change could have moved it.
    if (first && (first.kind === 'file' || first.path !== inside)) return located;
    if (!(await this.base.checkout.tracks(inside))) return undefined;
    throw new UserError(
      `${named} is not a plain folder on ${this.base.name}, and a change cannot bring the rules for its own review. Merge it first, or name a copy outside the checkout.`,
    );
  }

  async #onBase({ checkout, tree }: TrustedBase, absolute: string): Promise<Located | undefined> {
    const path = pathInside(checkout.root, absolute);
    if (path === undefined) return undefined;
    const base = await tree();
    return { files: base, path, origin: { base } };
  }
}

/** Where a path leads by the base's symlinks. The checkout's are the change's, which could point them anywhere. */
async function followOnBase(base: TrustedBase, absolute: string, followed = 0): Promise<string> {
  const { root } = base.checkout;
  const names = pathInside(root, absolute)?.split('/').filter(Boolean) ?? [];
  for (let depth = 1; depth <= names.length; depth++) {
    const path = names.slice(0, depth).join('/');
    const tree = await base.tree();
    const [entry] = await tree.list(path);
    if (!entry) break;
    if (entry.kind !== 'symlink' || entry.path !== path) continue;
    if (followed === MAX_LINKS) throw new UserError(`${path} (on ${base.name}) is a loop of symbolic links.`);
    const target = new TextDecoder().decode((await tree.read([entry]))[0]);
    return followOnBase(base, resolve(root, dirname(path), target, ...names.slice(depth)), followed + 1);
  }
  return absolute;
}

async function onDisk(absolute: string): Promise<Located | undefined> {
  const real = await realpath(absolute).catch(() => undefined);
  if (real === undefined) return undefined;
  const origin = { disk: real };
  if ((await stat(real)).isDirectory()) return { files: directorySource(real), path: '', origin };
  return { files: directorySource(dirname(real)), path: basename(real), origin };
}
