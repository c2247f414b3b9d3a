import { existsSync } from 'node:fs';
import { cp, mkdir, realpath, rm, writeFile } from 'node:fs/promises';
import { devNull } from 'node:os';
import { join } from 'node:path';
import type { ChangedFile } from '../../core/change.ts';
import { hasCode, UserError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import { GITHUB_CONTEXT_LINES, readChange } from '../diff.ts';
import type { Git } from '../git.ts';
import { authenticated, type Remote } from '../remote.ts';
import { Tree } from '../tree.ts';
import type { Identity } from './identity.ts';

export interface Commit {
  id: string;
  subject: string;
}

export interface WorktreeStart {
  /** The git of a `Clone` or a `Checkout` that has both commits. */
  source: Git;
  branch: string;
  head: string;
  /** The base branch's tip. */
  base: string;
  baseName?: string;
  /** Where the tags are, if not in `source`. */
  remote?: Remote;
}

export const FETCH = [
  'fetch',
  '--quiet',
  '--no-tags',
  '--no-write-fetch-head',
  '--no-auto-gc',
  '--no-recurse-submodules',
];

// With no configuration, a name in .gitattributes finds no filter, merge driver or text converter to run.
const NO_USER_CONFIG = {
  GIT_CONFIG_GLOBAL: devNull,
  // Git 2.31 does not know the variable above.
  HOME: devNull,
  XDG_CONFIG_HOME: devNull,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_EDITOR: 'true',
};
const CONFIG = {
  'gc.auto': '0',
  'maintenance.auto': 'false',
  'commit.gpgSign': 'false',
  'core.safecrlf': 'false',
  'merge.conflictStyle': 'diff3',
  'trailer.ifExists': 'addIfDifferent',
};

const MAX_CRLF_PATTERNS = 1000;
const MAX_SEARCHED_COMMITS = 300;

/**
 * A throw-away checkout whose files are not trusted. Its git directory lies beside it and is named in every call,
 * so nothing among the files decides what git runs.
 */
export class Worktree {
  readonly root: string;
  readonly gitDirectory: string;
  /** Works on the files. Call `disarm` first. */
  readonly git: Git;
  /** Reads objects beside an empty work tree, so that .gitattributes cannot hide a diff. */
  readonly objects: Git;
  /** Has the user's proxy and certificate settings, and sees no files. */
  readonly transport: Git;
  /** Commits whose content this work started from or has delivered. A branch at one of them may be replaced. */
  readonly accountedFor = new Set<string>();
  /** By commit: the earlier commit that it corrects. */
  readonly fixups = new Map<string, string>();
  readonly #crlf = new Set<string>();
  #branch = '';

  private constructor(
    outside: Git,
    private readonly directory: string,
    readonly identity: Identity,
    /** Where the work's own commits begin. A rebase moves it. */
    public base: string,
  ) {
    this.root = join(directory, 'checkout');
    this.gitDirectory = join(directory, 'git');
    const empty = join(directory, 'empty');
    const { name, email } = identity;
    const who = {
      GIT_AUTHOR_NAME: name,
      GIT_AUTHOR_EMAIL: email,
      GIT_COMMITTER_NAME: name,
      GIT_COMMITTER_EMAIL: email,
    };
    this.transport = outside.with({ cwd: empty, env: { GIT_DIR: this.gitDirectory, GIT_WORK_TREE: empty } });
    const isolated = this.transport.with({ env: { ...NO_USER_CONFIG, ...who }, config: CONFIG });
    this.objects = isolated.with({ env: { GIT_INDEX_FILE: join(empty, 'index') } });
    this.git = isolated.with({ cwd: this.root, env: { GIT_WORK_TREE: this.root } }).with(identity.signing ?? {});
  }

  /** `directory` is empty and becomes the work's own. */
  static async create(outside: Git, directory: string, identity: Identity, start: WorktreeStart): Promise<Worktree> {
    const real = await realpath(directory);
    const work = new Worktree(outside, real, identity, start.base);
    await mkdir(join(real, 'empty'));
    const init = ['init', '--quiet', '--separate-git-dir', work.gitDirectory, work.root];
    await outside.with({ cwd: real, env: NO_USER_CONFIG }).text(init);
    await mkdir(join(work.gitDirectory, 'info'), { recursive: true });
    await work.import(start.source, [start.head, start.base]);
    work.base = (await work.objects.optional(['merge-base', start.base, start.head])) ?? start.base;
    await work.#addUsualRefs(start);
    await work.startBranch(start.branch, start.head);
    if (identity.signing) await work.#requireSigning();
    return work;
  }

  get branch(): string {
    return this.#branch;
  }

  /** Copies commits with their history. Sharing objects instead would need the source to be readable in the sandbox. */
  async import(source: Git, commits: string[]): Promise<void> {
    const from = await source.text(['rev-parse', '--absolute-git-dir']);
    const refspecs = [...new Set(commits)].map((id) => `${id}:refs/imported/${id}`);
    await this.transport
      .with({ config: { 'protocol.version': '2' }, onDamage: source.onDamage })
      .text([...FETCH, '--update-shallow', from, ...refspecs]);
    await this.#noteCrlf(commits);
  }

  /** What builds and people expect of a clone, as for `git describe` and `git diff origin/main`. */
  async #addUsualRefs({ source, remote, base, baseName, branch }: WorktreeStart): Promise<void> {
    if (!baseName) return;
    const tracking = `refs/remotes/origin/${baseName}`;
    for (const ref of [tracking, ...(baseName === branch ? [] : [`refs/heads/${baseName}`])])
      await this.objects.run(['update-ref', ref, base]);
    await this.objects.run(['symbolic-ref', 'refs/remotes/origin/HEAD', tracking]);
    const from = remote?.url ?? (await source.text(['rev-parse', '--absolute-git-dir']));
    const git = remote
      ? authenticated(this.transport, remote)
      : this.transport.with({ config: { 'protocol.version': '2' } });
    // Without --no-tags, git brings those tags that point into the history which is here.
    await git.run([...FETCH.filter((option) => option !== '--no-tags'), from, `${base}:refs/imported/tagged`]);
  }

  async #requireSigning(): Promise<void> {
    const { exitCode, stderr } = await this.git.run(['commit-tree', '-S', '-m', 'A trial', 'HEAD^{tree}']);
    if (exitCode !== 0)
      throw new UserError(
        `Your git signs commits, and it cannot now: ${oneLine(stderr)}. Unlock the key, and run again.`,
      );
  }

  /**
   * A file that is stored with CRLF, although its attributes ask for LF, would count as edited from the moment it is
   * checked out. So such files are taken as they are, and no other conversion is made at all.
   */
  async #noteCrlf(commits: string[]): Promise<void> {
    for (const id of new Set(commits)) {
      const stored = await this.objects.optional(['grep', '-Ilz', '-E', '\r$', id, '--']);
      const passing = await this.objects.optional([
        'log',
        '-z',
        '--format=',
        '--name-only',
        '-G\r$',
        `-${MAX_SEARCHED_COMMITS}`,
        `${this.base}..${id}`,
        '--',
      ]);
      for (const name of records(stored ?? '')) this.#crlf.add(name.slice(id.length + 1));
      for (const path of records(passing ?? '')) this.#crlf.add(path);
    }
    const patterns = this.#crlf.size > MAX_CRLF_PATTERNS ? ['*'] : [...this.#crlf].map(attributePattern);
    const lines = ['* -filter -ident -working-tree-encoding', ...patterns.map((pattern) => `${pattern} -text`)];
    await writeFile(join(this.gitDirectory, 'info', 'attributes'), `${lines.join('\n')}\n`);
  }

  /** Drops uncommitted changes. */
  async startBranch(branch: string, commit: string): Promise<void> {
    await this.disarm();
    await this.git.text(['checkout', '--quiet', '--force', '-B', branch, commit, '--']);
    await this.git.text(['clean', '--quiet', '-fd']);
    this.#branch = branch;
    this.accountedFor.add(commit);
  }

  head(): Promise<string> {
    return this.objects.text(['rev-parse', 'HEAD']);
  }

  /** Oldest first. */
  async commits(since = this.base): Promise<Commit[]> {
    const log = await this.objects.text(['log', '--reverse', '--topo-order', '-z', '--format=%H %s', `${since}..HEAD`]);
    return records(log).map((record) => {
      const space = record.indexOf(' ');
      return { id: record.slice(0, space), subject: record.slice(space + 1) };
    });
  }

  async isAncestor(ancestor: string, of: string): Promise<boolean> {
    return (await this.objects.optional(['merge-base', '--is-ancestor', ancestor, of])) !== undefined;
  }

  /** The paths of its submodules, which are empty folders here. */
  async submodules(): Promise<string[]> {
    const tracked = records(await this.git.text(['ls-files', '-z', '--stage']));
    return tracked.filter((entry) => entry.startsWith('160000')).map((entry) => entry.slice(entry.indexOf('\t') + 1));
  }

  /** By path, the filter that .gitattributes names for it, such as `lfs`. None is ever run. */
  async filtersOf(paths: string[]): Promise<Map<string, string>> {
    // Our own git directory switches the attribute off.
    const plain = join(this.directory, 'plain');
    if (!existsSync(plain)) await this.git.with({ env: { GIT_DIR: plain } }).text(['init', '--quiet']);
    const said = await this.git
      .with({ env: { GIT_DIR: plain } })
      .text(['check-attr', '-z', '--stdin', 'filter'], { input: paths.map((path) => `${path}\0`).join('') });
    const rows = [...said.matchAll(/([^\0]+)\0filter\0([^\0]*)\0/g)].map(
      ([, path = '', name = '']): [string, string] => [path, name],
    );
    return new Map(rows.filter(([, name]) => !['unspecified', 'unset', 'set', ''].includes(name)));
  }

  /** The files as they are now, committed or not, without the ignored ones. */
  async snapshot(): Promise<Tree> {
    await this.disarm();
    const index = join(this.directory, `index-${crypto.randomUUID()}`);
    // Git compares the index's own time with its entries' to notice edits made in the same instant.
    await cp(join(this.gitDirectory, 'index'), index, { preserveTimestamps: true });
    const git = this.git.with({ env: { GIT_INDEX_FILE: index } });
    try {
      await git.text(['add', '--all']);
      return this.tree(await git.text(['write-tree']));
    } finally {
      await rm(index, { force: true });
    }
  }

  tree(id: string): Tree {
    return new Tree(this.objects, id);
  }

  /** What differs now from `since`, uncommitted work included. */
  async changes(since = this.base): Promise<ChangedFile[]> {
    return readChange(this.objects, since, (await this.snapshot()).id, GITHUB_CONTEXT_LINES);
  }

  async uncommitted(): Promise<string[]> {
    await this.disarm();
    const options = ['--porcelain', '-z', '--no-renames', '--untracked-files=normal', '--ignore-submodules=all'];
    return records(await this.git.text(['status', ...options])).map((record) => record.slice(3));
  }

  /** Returns to a commit. Ignored files, such as installed dependencies, stay. */
  async discard(to = 'HEAD'): Promise<void> {
    await this.disarm();
    await this.git.text(['reset', '--quiet', '--hard', to, '--']);
    await this.git.text(['clean', '--quiet', '-fd']);
  }

  /** Leaves only what HEAD holds, as in a fresh clone. */
  async removeIgnored(): Promise<void> {
    await this.discard();
    await this.git.text(['clean', '--quiet', '-ffdx']);
  }

  /** Turns nested repositories into plain folders: git would enter one and run the commands in its configuration. */
  async disarm(): Promise<void> {
    await this.#removeRepositories(await this.submodules());
    for (let removed = true; removed; ) {
      const untracked = records(await this.git.text(['ls-files', '-z', '--others', '--exclude-standard']));
      const nested = untracked.filter((path) => path.endsWith('/')).map((path) => path.slice(0, -1));
      removed = await this.#removeRepositories(nested);
    }
  }

  remove(): Promise<void> {
    return rm(this.directory, { recursive: true, force: true, maxRetries: 2 });
  }

  async #removeRepositories(paths: string[]): Promise<boolean> {
    let removed = false;
    for (const folder of paths.map((path) => join(this.root, path))) {
      // Through a symlink this would be someone else's repository.
      if ((await realpath(folder).catch(() => undefined)) !== folder) continue;
      await rm(join(folder, '.git'), { recursive: true }).then(
        () => {
          removed = true;
        },
        (error: unknown) => {
          if (!hasCode(error, 'ENOENT', 'ENOTDIR')) throw error;
        },
      );
    }
    return removed;
  }
}

/** The items of git's `-z` output. */
export function records(output: string): string[] {
  return output.split('\0').filter(Boolean);
}

function attributePattern(path: string): string {
  return `"${`/${path}`
    .replace(/[*?[\\]/g, '\\$&')
    .replace(/["\\]/g, '\\$&')
    .replaceAll('\n', '\\n')}"`;
}
