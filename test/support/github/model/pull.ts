import type { User } from './accounts.ts';
import { type Anchor, PullDiff } from './anchors.ts';
import type { By } from './comment.ts';
import { Issue, type IssueChanges, type IssueOptions } from './issue.ts';
import { closingIssues, type MergeMethod, type MergeRequest, rebased } from './merging.ts';
import type { Repo } from './repo.ts';
import { addReview, type Review, type ReviewOptions, type ReviewThread } from './review.ts';

export interface PullOptions extends IssueOptions {
  head: string;
  base?: string;
  /** The fork that holds `head`. */
  headRepo?: Repo;
  draft?: boolean;
  maintainerCanModify?: boolean;
}

interface Size {
  commits: number;
  additions: number;
  deletions: number;
  changedFiles: number;
}

export class Pull extends Issue {
  readonly pullId: number;
  readonly head: string;
  readonly headRepo: Repo;
  base: string;
  draft: boolean;
  maintainerCanModify: boolean;
  /** In the merge queue, which only `merge()` or a push takes it out of. */
  enqueued = false;
  readonly mergeRequests: MergeRequest[] = [];
  headSha = '';
  /** As on GitHub, it lags: only a push to the head or a new base brings it up to date. */
  baseSha = '';
  mergeSha: string | null = null;
  readonly reviews: Review[] = [];
  readonly threads: ReviewThread[] = [];
  readonly #heads = new Set<string>();
  readonly #diffs = new Map<string, PullDiff>();
  readonly #mergeable = new Map<string, boolean | null>();
  #size: Size | undefined;

  constructor(repo: Repo, options: PullOptions) {
    super(repo, { author: options.headRepo?.owner, ...options });
    this.pullId = repo.site.nextId();
    this.head = options.head;
    this.headRepo = options.headRepo ?? repo;
    this.base = options.base ?? repo.defaultBranch;
    this.draft = options.draft ?? false;
    this.maintainerCanModify = options.maintainerCanModify ?? false;
    this.followHead();
    if (!this.headSha) throw new Error(`${this.headRepo.fullName} has no branch ${this.head}`);
  }

  override get url(): string {
    return `${this.repo.htmlUrl}/pull/${this.number}`;
  }

  override get nodeId(): string {
    return `PR_${this.pullId}`;
  }

  get mergedAt(): string | null {
    return this.mergeSha && this.closedAt;
  }

  get conflicts(): boolean {
    try {
      this.repo.git('merge-tree', '--write-tree', `refs/heads/${this.base}`, this.headSha);
      return false;
    } catch {
      return true;
    }
  }

  get closingIssues(): Issue[] {
    return closingIssues(this);
  }

  /** As on GitHub, the first question after a change only starts the computation. */
  askMergeable(): boolean | null {
    if (this.closedAt) return null;
    const pair = `${this.repo.findCommit(`refs/heads/${this.base}`)} ${this.headSha}`;
    const known = this.#mergeable.has(pair);
    this.#mergeable.set(pair, known ? (this.#mergeable.get(pair) ?? !this.conflicts) : null);
    return this.#mergeable.get(pair) ?? null;
  }

  markReady(): void {
    this.draft = false;
    this.touch();
  }

  get size(): Size {
    this.#size ??= this.#measure();
    return this.#size;
  }

  override edit(changes: IssueChanges & { base?: string }): void {
    super.edit(changes);
    if (!changes.base) return;
    this.base = changes.base;
    this.#followBase();
  }

  review(options: ReviewOptions = {}): Review {
    return addReview(this, { event: 'COMMENT', ...options });
  }

  startPendingReview(options: Omit<ReviewOptions, 'event'> = {}): Review {
    return addReview(this, options);
  }

  startThread({ author, commit, ...comment }: Anchor & By & { body: string; commit?: string }): ReviewThread {
    this.review({ author, commit, comments: [comment] });
    return this.threads[this.threads.length - 1];
  }

  reviewsFor(user: User | undefined): Review[] {
    return this.reviews.filter((review) => review.isVisibleTo(user));
  }

  threadsFor(user: User | undefined): ReviewThread[] {
    return this.threads.filter((thread) => thread.commentsFor(user).length > 0);
  }

  /** A head that was forced away still counts. */
  hasCommit(sha: string): boolean {
    return (
      this.#heads.has(sha) || this.repo.git('rev-list', `${this.baseSha}..${this.headSha}`).split('\n').includes(sha)
    );
  }

  diffAt(commit: string): PullDiff {
    const diff = this.#diffs.get(commit) ?? new PullDiff(this.repo, this.baseSha, commit);
    this.#diffs.set(commit, diff);
    return diff;
  }

  followHead(): void {
    if (this.closedAt) return;
    const sha = this.headRepo.findCommit(`refs/heads/${this.head}`);
    if (sha === this.headSha) return;
    if (!sha) {
      this.close();
      return;
    }
    const ref = `refs/pull/${this.number}/head`;
    if (this.headRepo === this.repo) this.repo.git('update-ref', ref, sha);
    else this.repo.git('fetch', '--quiet', this.headRepo.dir, `+${sha}:${ref}`);
    this.headSha = sha;
    this.#heads.add(sha);
    this.#followBase();
    this.touch();
    this.enqueued = false;
    this.repo.checks.headChanged(this);
  }

  /** Writes `refs/pull/N/merge`, the commit that Actions checks out. */
  testMerge(): string {
    const sha = this.#mergeCommit('merge');
    this.repo.git('update-ref', `refs/pull/${this.number}/merge`, sha);
    return sha;
  }

  merge(method: MergeMethod = 'merge'): string {
    this.#followBase();
    this.mergeSha = method === 'rebase' ? rebased(this) : this.#mergeCommit(method);
    this.enqueued = false;
    this.close();
    this.repo.moveBranch(this.base, this.mergeSha);
    for (const issue of this.closingIssues) if (!issue.closedAt) issue.close();
    return this.mergeSha;
  }

  #followBase(): void {
    this.baseSha = this.repo.sha(`refs/heads/${this.base}`);
    this.#size = undefined;
    this.#diffs.clear();
  }

  #mergeCommit(method: 'merge' | 'squash'): string {
    const base = `refs/heads/${this.base}`;
    const tree = this.repo.git('merge-tree', '--write-tree', base, this.headSha);
    const parents = method === 'merge' ? ['-p', base, '-p', this.headSha] : ['-p', base];
    return this.repo.git('commit-tree', tree, ...parents, '-m', `${this.title} (#${this.number})`);
  }

  #measure(): Size {
    const stat = this.repo.git('diff', '--shortstat', `${this.baseSha}...${this.headSha}`);
    const count = (word: string) => Number(stat.match(`(\\d+) ${word}`)?.[1] ?? 0);
    return {
      commits: Number(this.repo.git('rev-list', '--count', `${this.baseSha}..${this.headSha}`)),
      additions: count('insertion'),
      deletions: count('deletion'),
      changedFiles: count('file'),
    };
  }
}
