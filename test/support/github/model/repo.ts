import { type Account, atLeast, type Permission, type User } from './accounts.ts';
import { Checks, type CiOptions, type CiRun } from './checks.ts';
import type { Files } from './fast-import.ts';
import { type CommitOptions, GitStore, Wiki } from './git-store.ts';
import { Issue, type IssueOptions } from './issue.ts';
import { installPushRules, type MergeMethod, type Protection } from './merging.ts';
import { Pull, type PullOptions } from './pull.ts';
import type { Site } from './site.ts';

export interface RepoOptions {
  private?: boolean;
  defaultBranch?: string;
  /** The first commit. */
  files?: Files;
  /** The first pages, or `'empty'` for a wiki that exists without a commit. */
  wiki?: Files | 'empty';
  /** Overrides by login. */
  permissions?: Record<string, Permission>;
}

export interface Label {
  id: number;
  name: string;
  description: string;
}

export class Repo extends GitStore {
  readonly id: number;
  readonly owner: User;
  readonly name: string;
  readonly createdAt: string;
  readonly wiki: Wiki;
  readonly permissions: Record<string, Permission>;
  /** Issues and pull requests share their numbers. */
  readonly issues = new Map<number, Issue>();
  readonly labels = new Map<string, Label>();
  private: boolean;
  parent: Repo | undefined;
  readonly checks = new Checks(this);
  readonly protections = new Map<string, Protection>();
  mergeMethods: MergeMethod[] = ['merge', 'squash', 'rebase'];

  constructor(
    site: Site,
    readonly fullName: string,
    options: RepoOptions = {},
  ) {
    super(site, fullName, options.defaultBranch ?? 'main');
    const [owner, name] = fullName.split('/') as [string, string];
    this.id = site.repos.size + 1;
    this.owner = site.accounts.find(owner) ?? site.accounts.add(owner, 'none', 'Organization');
    this.name = name;
    this.createdAt = site.now();
    this.private = options.private ?? false;
    this.permissions = { ...options.permissions };
    this.wiki = new Wiki(site, `${fullName}.wiki`, 'master');
    site.repos.set(fullName.toLowerCase(), this);
    this.init();
    if (options.files) this.commit(this.defaultBranch, options.files);
    if (options.wiki === 'empty') this.wiki.init();
    else if (options.wiki) this.wiki.commit(options.wiki);
  }

  get htmlUrl(): string {
    return `${this.site.url}/${this.fullName}`;
  }

  get apiUrl(): string {
    return `${this.site.apiUrl}/repos/${this.fullName}`;
  }

  get pulls(): Pull[] {
    return [...this.issues.values()].filter((issue) => issue instanceof Pull);
  }

  /** A new branch starts at the default branch. Returns the commit's SHA. */
  commit(branch: string, files: Files, options: CommitOptions = {}): string {
    return this.write(branch, files, options);
  }

  fork(owner: User | string): Repo {
    const { login } = this.site.accounts.resolve(owner);
    const options = { private: this.private, defaultBranch: this.defaultBranch };
    const fork = new Repo(this.site, `${login}/${this.name}`, options);
    fork.git('fetch', '--quiet', this.dir, 'refs/heads/*:refs/heads/*');
    fork.parent = this;
    return fork;
  }

  /** The API follows a rename or a transfer. Lists of pull requests know only the present owner in `head`. */
  wasCalled(fullName: string): void {
    this.site.repos.set(fullName.toLowerCase(), this);
  }

  get isFork(): boolean {
    return this.parent !== undefined;
  }

  openIssue(options: IssueOptions = {}): Issue {
    return this.#register(new Issue(this, options));
  }

  openPull(options: PullOptions): Pull {
    return this.#register(new Pull(this, options));
  }

  /** `run` is called for each new head of a pull request from now on. */
  ci(run: (ci: CiRun) => unknown, options: CiOptions = {}): void {
    this.checks.onNewHead(run, options);
  }

  protect(branch: string, protection: Protection = {}): void {
    this.protections.set(branch, protection);
    installPushRules(this);
  }

  /** Whether an open pull request from this fork lets the account push, as a maintainer of its base. */
  invitesEditsBy(account: Account | undefined): boolean {
    const pulls = [...this.site.repos.values()].flatMap((repo) => repo.pulls);
    const inviting = pulls.filter((pull) => pull.headRepo === this && pull.maintainerCanModify && !pull.closedAt);
    return account?.type === 'User' && inviting.some((pull) => pull.repo.allows(account, 'write'));
  }

  nextNumber(): number {
    return Math.max(0, ...this.issues.keys()) + 1;
  }

  permissionOf(user: User | undefined): Permission {
    if (user?.id === this.owner.id) return 'admin';
    const granted = user ? (this.permissions[user.login] ?? user.permission) : 'none';
    return granted === 'none' && !this.private ? 'read' : granted;
  }

  allows(account: Account | undefined, needed: Permission): boolean {
    return atLeast(this.permissionOf(account), needed) && (needed === 'read' || !account?.readOnly);
  }

  override refsChanged(): void {
    for (const repo of this.site.repos.values()) {
      for (const pull of repo.pulls) if (pull.headRepo === this) pull.followHead();
    }
  }

  #register<T extends Issue>(issue: T): T {
    this.issues.set(issue.number, issue);
    return issue;
  }
}
