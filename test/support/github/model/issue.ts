import type { User } from './accounts.ts';
import type { Repo } from './repo.ts';

export interface IssueOptions {
  number?: number;
  title?: string;
  body?: string | null;
  author?: User | string;
  labels?: string[];
}

export class Issue {
  readonly id: number;
  readonly number: number;
  readonly author: User;
  readonly createdAt: string;
  updatedAt: string;
  closedAt: string | null = null;
  title: string;
  body: string | null;
  labels: string[];

  constructor(
    readonly repo: Repo,
    options: IssueOptions,
  ) {
    const { site } = repo;
    this.id = site.nextId();
    this.number = options.number ?? repo.nextNumber();
    this.author = site.accounts.resolve(options.author ?? site.user);
    this.createdAt = site.now();
    this.updatedAt = this.createdAt;
    this.title = options.title ?? 'A change';
    this.body = options.body || null;
    this.labels = options.labels ?? [];
  }

  /** `owner/repo#N` */
  get ref(): string {
    return `${this.repo.fullName}#${this.number}`;
  }

  get url(): string {
    return `${this.repo.htmlUrl}/issues/${this.number}`;
  }

  get state(): 'open' | 'closed' {
    return this.closedAt ? 'closed' : 'open';
  }

  edit({ title = this.title, body = this.body, labels = this.labels }: IssueOptions): void {
    Object.assign(this, { title, body: body || null, labels });
    this.touch();
  }

  close(): void {
    this.closedAt = this.touch();
  }

  reopen(): void {
    this.closedAt = null;
    this.touch();
  }

  touch(): string {
    this.updatedAt = this.repo.site.now();
    return this.updatedAt;
  }
}
