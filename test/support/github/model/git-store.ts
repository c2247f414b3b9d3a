import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { gitSync } from '../../git.ts';
import { type Files, importStream } from './fast-import.ts';
import type { Site } from './site.ts';

const SERVER_CONFIG = `[http]
receivepack = true
[receive]
hideRefs = refs/pull
autogc = false
[uploadpack]
allowAnySHA1InWant = true
allowFilter = true
[fastimport]
unpackLimit = 0
`;

export interface CommitOptions {
  /** The parent. On an existing branch this is a force push. */
  from?: string;
  message?: string;
}

/** A bare repository on the server. */
export class GitStore {
  readonly dir: string;
  readonly url: string;

  constructor(
    readonly site: Site,
    path: string,
    readonly defaultBranch: string,
  ) {
    this.dir = join(site.dir, `${path}.git`);
    this.url = `${site.url}/${path}.git`;
  }

  get exists(): boolean {
    return existsSync(this.dir);
  }

  init(): void {
    if (this.exists) return;
    mkdirSync(this.dir, { recursive: true });
    this.git('init', '--bare', '--template=', `--initial-branch=${this.defaultBranch}`);
    appendFileSync(join(this.dir, 'config'), SERVER_CONFIG);
  }

  git(...args: string[]): string {
    return gitSync(this.dir, args).trimEnd();
  }

  findCommit(ref: string): string | undefined {
    const answer = gitSync(this.dir, ['cat-file', '--batch-check=%(objectname)'], `${ref}^{commit}\n`).trim();
    return /^[0-9a-f]{40}$/.test(answer) ? answer : undefined;
  }

  sha(ref = this.defaultBranch): string {
    return this.git('rev-parse', '--verify', `${ref}^{commit}`);
  }

  read(path: string, ref = this.defaultBranch): string {
    return gitSync(this.dir, ['cat-file', 'blob', `${ref}:${path}`]);
  }

  files(ref = this.defaultBranch): string[] {
    return this.git('ls-tree', '-r', '-z', '--name-only', ref).split('\0').slice(0, -1);
  }

  moveBranch(branch: string, to: string): void {
    this.git('update-ref', `refs/heads/${branch}`, this.sha(to));
    this.refsChanged();
  }

  deleteBranch(branch: string): void {
    this.git('update-ref', '-d', `refs/heads/${branch}`);
    this.refsChanged();
  }

  /** With a message, the tag is annotated. */
  tag(name: string, ref = this.defaultBranch, { message }: { message?: string } = {}): void {
    this.git('tag', '--force', ...(message ? ['-m', message] : []), name, ref);
  }

  /** Called after every push and commit. */
  refsChanged(): void {}

  protected write(branch: string, files: Files, { from, message = `Update ${branch}` }: CommitOptions): string {
    this.init();
    const tip = (name: string) => this.findCommit(`refs/heads/${name}`);
    const parent = from ? this.sha(from) : (tip(branch) ?? tip(this.defaultBranch));
    const stream = importStream({ branch, parent, message, files, time: Date.parse(this.site.now()) / 1000 });
    gitSync(this.dir, ['fast-import', '--force', '--quiet'], stream);
    this.refsChanged();
    return this.sha(`refs/heads/${branch}`);
  }
}

/** It does not exist until `commit` saves a first page or `init` leaves it empty. */
export class Wiki extends GitStore {
  commit(files: Files, options: CommitOptions & { branch?: string } = {}): string {
    return this.write(options.branch ?? this.defaultBranch, files, options);
  }
}
