import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readdir, readFile, rename, rm, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isSound, readEntry, writeEntry } from '../cache/entry.ts';
import { clonesDirectory } from '../cache/layout.ts';
import { hasCode, messageOf, UserError } from '../core/errors.ts';
import { keyOf } from '../core/hash.ts';
import type { Log } from '../core/log.ts';
import { once } from '../core/once.ts';
import { type Damage, DamageError } from './damage.ts';
import type { Git } from './git.ts';
import { type Remote, RemoteError, runRemote } from './remote.ts';
import { Tree } from './tree.ts';

/** What a ref pointed at when it was last fetched. */
export interface LastCopy {
  commit: string;
  at: Date;
}

/**
 * A bare repository in the cache, fetched by commit id as needed. It takes no locks: a fetch updates no shared
 * ref, so runs can overlap and a killed one leaves nothing in the next one's way. Once found damaged, it is
 * fetched anew.
 */
export class Clone {
  readonly git: Git;
  readonly #directory: string;
  readonly #create = once(() => this.#initialise());
  readonly #replace = once(() => this.#replaceWithFresh());
  readonly #wanted = new Set<string>();

  constructor(
    private readonly outside: Git,
    readonly remote: Remote,
    cacheDirectory: string,
    private readonly log?: Log,
  ) {
    const { host, pathname } = new URL(remote.url);
    const readable = pathname.replace(/\.git\/?$/, '').replace(/[^\w.]+/g, '-');
    const name = `${readable.slice(1, 80)}-${keyOf(host + pathname).slice(0, 12)}.git`;
    this.#directory = join(clonesDirectory(cacheDirectory), name);
    this.git = outside.with({ env: { GIT_DIR: this.#directory }, onDamage: (damage) => this.#heal(damage) });
  }

  /** Where a branch is now, with one `ls-remote`. */
  async branchTip(branch: string): Promise<string | undefined> {
    return (await this.#refs(['--heads'], [`refs/heads/${branch}`])).get(`refs/heads/${branch}`);
  }

  /** The commit of a tag, a branch or a commit id, or of the default branch; undefined for an empty repository. */
  async resolve(ref: string | undefined): Promise<string | undefined> {
    if (ref === undefined || ref === 'HEAD') return (await this.#refs([], ['HEAD'])).get('HEAD');
    const refs = await this.#refs(['--heads', '--tags'], []);
    const names = [`${ref}^{}`, ref, `refs/tags/${ref}^{}`, `refs/tags/${ref}`, `refs/heads/${ref}`];
    const commit = names.map((name) => refs.get(name)).find(Boolean) ?? (await this.#commitById(ref, refs));
    if (commit) return commit;
    const known = [...refs.keys()].filter((name) => !name.endsWith('^{}')).map((name) => name.split('/').slice(2));
    const choices = known.slice(0, 8).map((parts) => parts.join('/'));
    throw new UserError(
      `${this.remote.label} has no branch, tag or commit "${ref}".${choices.length ? ` It has: ${choices.join(', ')}.` : ''}`,
    );
  }

  /** The files of a commit, fetched if it is new here. */
  async tree(commit: string): Promise<Tree> {
    await this.fetch([commit]);
    return new Tree(this.git, commit);
  }

  async fetch(commits: string[]): Promise<void> {
    await this.#create();
    const missing = await this.#missing(commits);
    await this.#download(this.git, missing);
    for (const commit of commits) this.#wanted.add(commit);
    if (missing.length === 0) return;
    await this.git.with({ config: { 'gc.autoDetach': 'false' } }).run(['gc', '--auto', '--quiet']);
  }

  async lastCopy(ref: string | undefined): Promise<LastCopy | undefined> {
    const entry = await readEntry<string>(this.#copyFile(ref));
    return entry && { commit: entry.payload, at: new Date(entry.writtenAt) };
  }

  async rememberCopy(ref: string | undefined, commit: string): Promise<void> {
    await this.#create();
    await writeEntry(this.#copyFile(ref), { command: 'ref', subject: ref ?? 'HEAD', payload: commit });
  }

  /** A value that is worked out from this repository's files, kept beside them for as long as `key` is the same. */
  async derived<T>(name: string, key: string, compute: () => Promise<T>): Promise<T> {
    const file = join(this.#directory, 'derived', `${name}.json`);
    const kept = await readEntry<T>(file);
    if (kept?.subject === key && isSound(kept)) return kept.payload;
    const payload = await compute();
    await writeEntry(file, { command: name, subject: key, payload }).catch(() => {});
    return payload;
  }

  async forgetCopy(ref: string | undefined): Promise<void> {
    await rm(this.#copyFile(ref), { force: true });
  }

  #copyFile(ref: string | undefined): string {
    return join(this.#directory, 'last-copy', `${keyOf(ref ?? 'HEAD')}.json`);
  }

  async #refs(options: string[], patterns: string[]): Promise<Map<string, string>> {
    // GIT_DIR keeps the config of the checkout we were started in out of it; the directory need not exist.
    const output = await runRemote(this.git, this.remote, ['ls-remote', ...options, this.remote.url, ...patterns]);
    return new Map([...output.matchAll(/^(\w+)\t(.+)$/gm)].map(([, id = '', name = '']) => [name, id]));
  }

  /** Servers do not expand short ids, so those are looked up in the history of every branch and tag. */
  async #commitById(ref: string, refs: Map<string, string>): Promise<string | undefined> {
    if (!/^[0-9a-f]{4,64}$/i.test(ref)) return undefined;
    const find = (): Promise<string | undefined> => this.git.optional(['rev-parse', '--verify', `${ref}^{commit}`]);
    await this.#create();
    const known = await find();
    if (known) return known;
    await this.fetch([...refs.values()]);
    return find();
  }

  async #download(git: Git, commits: string[]): Promise<void> {
    if (commits.length === 0) return;
    const options = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-auto-gc', '--no-recurse-submodules'];
    await runRemote(git, this.remote, ['fetch', ...options, '--stdin', this.remote.url], {
      input: `${commits.join('\n')}\n`,
    });
    // These refs mark a commit as whole and make the next fetch incremental. Losing a race for one is harmless.
    await git.run(['update-ref', '--stdin'], {
      input: commits.map((id) => `update ${keptRef(id)} ${id}\n`).join(''),
    });
  }

  async #missing(commits: string[]): Promise<string[]> {
    const unique = [...new Set(commits)];
    const input = `${unique.map(keptRef).join('\n')}\n`;
    const found = (await this.git.text(['cat-file', '--batch-check=%(objectname)'], { input })).split('\n');
    return unique.filter((id, index) => found[index] !== id);
  }

  async #initialise(): Promise<void> {
    // `cache prune` goes by this time.
    if (existsSync(join(this.#directory, 'HEAD'))) return utimes(this.#directory, new Date(), new Date());
    await this.#moveIn(await this.#emptyRepository());
  }

  async #emptyRepository(): Promise<string> {
    const fresh = await mkdir(dirname(this.#directory), { recursive: true, mode: 0o700 })
      .then(() => mkdtemp(`${this.#directory}.new-`))
      .catch((error: unknown) => {
        throw new UserError(
          `${this.remote.label} cannot be fetched into the cache (${messageOf(error)}). Set PLANWERK_CACHE_DIR to a directory that you can write to.`,
        );
      });
    await this.outside.text(['init', '--quiet', '--bare', fresh]);
    return fresh;
  }

  /** Another run may have been quicker. */
  async #moveIn(fresh: string): Promise<void> {
    await rename(fresh, this.#directory).catch(async (error: unknown) => {
      await rm(fresh, { recursive: true });
      if (!hasCode(error, 'ENOTEMPTY', 'EEXIST')) throw error;
    });
  }

  async #heal({ complaint, repeated }: Damage): Promise<boolean> {
    const problem = `The cached copy of ${this.remote.label} is damaged (${complaint})`;
    if (repeated)
      throw new DamageError(
        `${problem}, even after it was fetched again. Check the disk, and delete ${this.#directory}.`,
      );
    await this.#replace().catch((error: unknown) => {
      throw error instanceof RemoteError ? new DamageError(`${problem}, and ${error.message}. Try again.`) : error;
    });
    return true;
  }

  /** Git does not fetch what it believes it has, so there is no mending in place. The old copy stays until the new one is whole. */
  async #replaceWithFresh(): Promise<void> {
    this.log?.warn(`The cached copy of ${this.remote.label} is damaged, so it is fetched again.`);
    const fresh = await this.#emptyRepository();
    const discarded = `${fresh}_old`;
    try {
      const git = this.outside.with({ env: { GIT_DIR: fresh } });
      // Other runs may be reading the other commits. The remote need not have them all any more.
      await this.#download(git, [...new Set([...this.#wanted, ...(await this.#keptCommits())])]).catch(() =>
        this.#download(git, [...this.#wanted]),
      );
      await cp(join(this.#directory, 'last-copy'), join(fresh, 'last-copy'), { recursive: true }).catch(unlessAbsent);
      await rename(this.#directory, discarded).catch(unlessAbsent);
      await this.#moveIn(fresh);
    } finally {
      for (const path of [fresh, discarded]) await rm(path, { recursive: true, force: true });
    }
  }

  /** Read without git, which stops at the first ref whose commit is lost. */
  async #keptCommits(): Promise<string[]> {
    const loose = await readdir(join(this.#directory, keptRef(''))).catch(() => []);
    const packed = await readFile(join(this.#directory, 'packed-refs'), 'utf8').catch(() => '');
    return [...loose, ...packed.split(/refs\/kept\/|\n/)].filter((name) => /^[0-9a-f]{40,64}$/.test(name));
  }
}

function unlessAbsent(error: unknown): void {
  if (!hasCode(error, 'ENOENT')) throw error;
}

function keptRef(commit: string): string {
  return `refs/kept/${commit}`;
}
