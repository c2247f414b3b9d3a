import { invalid } from '../errors.ts';
import type { User } from './accounts.ts';
import type { Issue } from './issue.ts';

const MAX_BODY = 65_536;

export function checkLength(resource: string, body: string | null | undefined): void {
  if (body && [...body].length > MAX_BODY) {
    throw invalid(resource, 'body', `Body is too long (maximum is ${MAX_BODY} characters)`);
  }
}

export function checkComment(resource: string, body: unknown): void {
  if (typeof body !== 'string' || !body.trim()) throw invalid(resource, 'body', 'Body cannot be blank');
  checkLength(resource, body);
}

export interface By {
  /** The maintainer unless given. `null` is a deleted account. */
  author?: User | string | null;
}

/** What issue comments, reviews and review comments share. */
export abstract class Post<Subject extends Issue = Issue> {
  readonly id: number;
  readonly author: User | null;
  readonly createdAt: string;
  updatedAt: string;

  constructor(
    readonly subject: Subject,
    public body: string,
    { author = subject.repo.site.maintainer }: By,
  ) {
    const { site } = subject.repo;
    this.id = site.nextId();
    this.author = author === null ? null : site.accounts.resolve(author);
    this.createdAt = subject.touch();
    this.updatedAt = this.createdAt;
  }

  abstract get nodeId(): string;
  abstract get url(): string;

  edit(body: string): void {
    checkComment(this.constructor.name, body);
    this.body = body;
    this.updatedAt = this.subject.touch();
  }
}

export class IssueComment extends Post {
  get nodeId(): string {
    return `IC_${this.id}`;
  }

  get url(): string {
    return `${this.subject.url}#issuecomment-${this.id}`;
  }

  delete(): void {
    this.subject.comments = this.subject.comments.filter((comment) => comment !== this);
    this.subject.touch();
  }
}
