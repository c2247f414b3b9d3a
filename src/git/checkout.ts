import { existsSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { UserError } from '../core/errors.ts';
import { once } from '../core/once.ts';
import type { Scratch } from '../system/scratch.ts';
import { type Git, GitError } from './git.ts';

interface Layout {
  root: string;
  gitDirectory: string;
  index: string;
  objectDirectory: string;
  shallow: boolean;
}

const NESTED_WITHOUT_COMMIT = /^error: ('.*' does not have a commit checked out|unable to index file '.*\/')$/;

/** A user's working copy. Nothing here changes its files, index, refs or objects. */
export class Checkout {
  readonly root: string;
  readonly shallow: boolean;
  readonly git: Git;
  readonly #overlay = once(() => ({
    GIT_OBJECT_DIRECTORY: this.scratch.directory('objects'),
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(this.layout.objectDirectory),
  }));

  /** Reads objects, snapshots included, beside an empty work tree: a change's .gitattributes cannot hide its diff. */
  readonly objects = once((): Git => {
    const empty = this.scratch.directory('empty');
    const env = { ...this.#overlay(), GIT_WORK_TREE: empty, GIT_INDEX_FILE: join(empty, 'index') };
    return this.git.with({ cwd: empty, env });
  });

  /** The remote that a partial clone gets its missing files from. */
  readonly promisor = once(async (): Promise<string | undefined> => {
    const output = await this.git.optional(['config', '--type=bool', '--get-regexp', '^remote\\..*\\.promisor$']);
    return /^remote\.(.+)\.promisor true$/m.exec(output ?? '')?.[1];
  });

  private constructor(
    git: Git,
    private readonly layout: Layout,
    private readonly scratch: Scratch,
  ) {
    this.root = layout.root;
    this.shallow = layout.shallow;
    const env = { GIT_DIR: layout.gitDirectory, GIT_WORK_TREE: layout.root, GIT_INDEX_FILE: layout.index };
    this.git = git.with({ cwd: layout.root, env });
  }

  /** The checkout that holds `directory`. In a git hook, `env` says which repository and index are meant. */
  static async find(
    git: Git,
    directory: string,
    scratch: Scratch,
    env: NodeJS.ProcessEnv = {},
  ): Promise<Checkout | undefined> {
    const fromHook = ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE'].flatMap((name) =>
      env[name] ? [[name, env[name]]] : [],
    );
    const questions = ['--show-toplevel', '--absolute-git-dir', '--git-path', 'index', '--git-path', 'objects'];
    const { exitCode, stdout, stderr } = await git
      .with({ cwd: directory, env: Object.fromEntries(fromHook) })
      .run(['rev-parse', ...questions, '--is-shallow-repository']);
    // Taking such a checkout for a plain directory would trust a pull request's own config.
    if (stderr.includes('dubious ownership')) throw new GitError('rev-parse', stderr);
    if (exitCode !== 0) return undefined;
    const [root = '', gitDirectory = '', index = '', objects = '', shallow] = stdout.toString().split('\n');
    const paths = { index: resolve(directory, index), objectDirectory: resolve(directory, objects) };
    return new Checkout(git, { root, gitDirectory, ...paths, shallow: shallow === 'true' }, scratch);
  }

  async commit(ref: string): Promise<string | undefined> {
    if (ref.startsWith('-')) return undefined;
    return this.git.optional(['rev-parse', '--verify', '--quiet', `${ref}^{commit}`]);
  }

  /** Undefined on a detached HEAD. */
  branch(): Promise<string | undefined> {
    return this.git.optional(['symbolic-ref', '--quiet', '--short', 'HEAD']);
  }

  async contains(commit: string): Promise<boolean> {
    return (await this.git.optional(['merge-base', '--is-ancestor', commit, 'HEAD'])) !== undefined;
  }

  /** Whether anything at or below `path` is uncommitted or untracked; `ignored` counts ignored files too. */
  async isDirty(path = '', { ignored = false } = {}): Promise<boolean> {
    const options = ['--porcelain', '--untracked-files=normal', ...(ignored ? ['--ignored'] : [])];
    return (await this.git.text(['status', ...options, '--', literal(path)])) !== '';
  }

  async tracks(path: string): Promise<boolean> {
    return (await this.git.run(['ls-files', '--', literal(path)], { maxBytes: 1 })).stdout.length > 0;
  }

  /** Gives `objects` the files of these commits or trees that a partial clone lacks. Git would fetch them one by one. */
  async fetchMissing(ids: string[]): Promise<void> {
    const remote = await this.promisor();
    if (!remote) return;
    const git = this.objects().with({ config: { 'fetch.negotiationAlgorithm': 'noop' } });
    const listed = await git.text(['rev-list', '--objects', '--no-walk', '--quiet', '--missing=print', ...ids]);
    if (!listed) return;
    const options = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-auto-gc', '--no-recurse-submodules'];
    await git.text(['fetch', ...options, '--filter=blob:none', '--stdin', '--', remote], {
      input: `${listed.replaceAll('?', '')}\n`,
    });
  }

  /**
   * The tree that a commit would have now: of the index, or of every file that git does not ignore. Untracked files of
   * credentials are withheld from it.
   */
  async snapshot(what: 'staged' | 'all'): Promise<{ tree: string; withheld: string[] }> {
    const [changes, committed] = await Promise.all([
      what === 'all' ? this.#changes() : undefined,
      what === 'all' ? this.git.optional(['rev-parse', '--verify', '--quiet', 'HEAD^{tree}']) : undefined,
    ]);
    if (committed && changes?.length === 0) return { tree: committed, withheld: [] };
    const index = join(this.scratch.directory('index'), 'index');
    // Git compares the index's own time with its entries' to notice edits made in the same instant.
    if (existsSync(this.layout.index)) await cp(this.layout.index, index, { preserveTimestamps: true });
    const config = { 'core.splitIndex': 'false', 'core.safecrlf': 'false' };
    const git = this.git.with({ env: { ...this.#overlay(), GIT_INDEX_FILE: index }, config });
    const withheld = await this.#untrackedCredentials(changes ?? []);
    if (what === 'all') await addEverything(git);
    else if (await git.text(['ls-files', '--unmerged'])) {
      throw new UserError('The index has unresolved conflicts. Resolve them and `git add` the files first.');
    }
    if (withheld.length > 0) {
      await git.text(['update-index', '--force-remove', '-z', '--stdin'], { input: `${withheld.join('\0')}\0` });
    }
    return { tree: await git.text(['write-tree']), withheld };
  }

  /** In git's short format. The options outrank any setting that would hide what `git add` takes. */
  async #changes(): Promise<string[]> {
    const options = ['--porcelain', '-z', '--untracked-files=all', '--ignore-submodules=dirty', '--no-renames'];
    return (await this.git.bytes(['status', ...options])).toString().split('\0').slice(0, -1);
  }

  async #untrackedCredentials(changes: string[]): Promise<string[]> {
    const untracked = changes.flatMap((line) => (line.startsWith('?? ') && !line.endsWith('/') ? line.slice(3) : []));
    return untracked.length === 0 ? [] : (await import('./credential-files.ts')).credentialFiles(this.root, untracked);
  }
}

/** `git add --all`, which alone would fail on a file outside a sparse checkout or a nested repository with no commit. */
async function addEverything(git: Git): Promise<void> {
  const add = ['add', '--all', '--ignore-errors'];
  const first = await git.run([...add, '--sparse']);
  // Before 2.34 git has no such option, and needs none. 129 is its code for wrong usage.
  const { exitCode, stderr } = first.exitCode === 129 ? await git.run(add) : first;
  const errors = stderr.split('\n').filter((line) => /^(error|fatal): /.test(line));
  const harmless = errors.length > 0 && errors.every((line) => NESTED_WITHOUT_COMMIT.test(line));
  if (exitCode !== 0 && !harmless) throw new GitError('add', stderr);
}

function literal(path: string): string {
  return path === '' ? '.' : `:(literal)${path}`;
}
