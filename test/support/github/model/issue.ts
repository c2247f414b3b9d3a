import { invalid } from '../errors.ts';
import type { User } from './accounts.ts';
import { type By, checkComment, IssueComment } from './comment.ts';
import type { Repo } from './repo.ts';
import { linkSubIssue } from './sub-issues.ts';

export interface IssueOptions {
  number?: number;
  title?: string;
  body?: string | null;
  author?: User | string;
  labels?: string[];
}

export interface IssueChanges extends Pick<IssueOptions, 'title' | 'body' | 'labels'> {
  /** The author unless given. */
  editor?: User | string;
}

const MAX_BLOCKERS = 50;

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
  /** Who last changed the body. */
  editor: User | null = null;
  lastEditedAt: string | null = null;
  /** Each change of the title. */
  readonly renames: { actor: User; createdAt: string; previousTitle: string; currentTitle: string }[] = [];
  stateReason: 'completed' | 'not_planned' | 'duplicate' | 'reopened' | null = null;
  readonly blockedBy: Issue[] = [];
  comments: IssueComment[] = [];
  parent: Issue | undefined;
  readonly subIssues: Issue[] = [];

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

  get nodeId(): string {
    return `I_${this.id}`;
  }

  get url(): string {
    return `${this.repo.htmlUrl}/issues/${this.number}`;
  }

  get state(): 'open' | 'closed' {
    return this.closedAt ? 'closed' : 'open';
  }

  edit({ title = this.title, body = this.body, labels = this.labels, editor = this.author }: IssueChanges): void {
    const now = this.touch();
    if ((body || null) !== this.body) {
      this.editor = this.repo.site.accounts.resolve(editor);
      this.lastEditedAt = now;
    }
    if (title !== this.title) {
      const actor = this.repo.site.accounts.resolve(editor);
      this.renames.push({ actor, createdAt: now, previousTitle: this.title, currentTitle: title });
    }
    Object.assign(this, { title, body: body || null, labels });
  }

  comment(body: string, by: By = {}): IssueComment {
    checkComment('IssueComment', body);
    const comment = new IssueComment(this, body, by);
    this.comments.push(comment);
    return comment;
  }

  addSubIssue(child: Issue, { replaceParent = false } = {}): void {
    linkSubIssue(this, child, replaceParent);
  }

  /** A cycle is accepted, so that a client's own check can be tested. */
  addBlocker(blocker: Issue): void {
    const refuse = (message: string) => invalid('Issue', 'issue_id', message);
    if (blocker === this || this.blockedBy.includes(blocker)) throw refuse('Target issue has already been taken');
    if (this.blockedBy.length >= MAX_BLOCKERS) throw refuse(`An issue is blocked by at most ${MAX_BLOCKERS} others`);
    this.blockedBy.push(blocker);
  }

  close(reason: Issue['stateReason'] = 'completed'): void {
    this.stateReason = reason;
    this.closedAt = this.touch();
  }

  reopen(): void {
    this.closedAt = null;
    this.stateReason = 'reopened';
    this.touch();
  }

  touch(): string {
    this.updatedAt = this.repo.site.now();
    return this.updatedAt;
  }
}
