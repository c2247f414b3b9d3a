import { unprocessable } from '../errors.ts';
import type { User } from './accounts.ts';
import type { Anchor, PullDiff } from './anchors.ts';
import { type By, checkComment, checkLength, Post } from './comment.ts';
import type { Pull } from './pull.ts';

const STATES = { COMMENT: 'COMMENTED', APPROVE: 'APPROVED', REQUEST_CHANGES: 'CHANGES_REQUESTED' };

export interface ReviewOptions extends By {
  /** Without one, the review stays pending. */
  event?: keyof typeof STATES;
  body?: string;
  commit?: string;
  comments?: (Anchor & { body: string })[];
}

export class Review extends Post<Pull> {
  readonly state: string;
  readonly commit: string;

  constructor(pull: Pull, options: ReviewOptions) {
    super(pull, options.body ?? '', options);
    this.state = options.event ? STATES[options.event] : 'PENDING';
    this.commit = options.commit ?? pull.headSha;
  }

  get nodeId(): string {
    return `PRR_${this.id}`;
  }

  get url(): string {
    return `${this.subject.url}#pullrequestreview-${this.id}`;
  }

  isVisibleTo(user: User | undefined): boolean {
    return this.state !== 'PENDING' || (user !== undefined && this.author?.id === user.id);
  }
}

export class ReviewComment extends Post<Pull> {
  constructor(
    readonly thread: ReviewThread,
    readonly review: Review,
    body: string,
  ) {
    super(review.subject, body, review);
  }

  get nodeId(): string {
    return `PRRC_${this.id}`;
  }

  get url(): string {
    return `${this.subject.url}#discussion_r${this.id}`;
  }

  get replyTo(): ReviewComment | undefined {
    const [first] = this.thread.comments;
    return first === this ? undefined : first;
  }
}

export class ReviewThread {
  readonly nodeId: string;
  readonly comments: ReviewComment[] = [];
  readonly diffHunk: string;
  resolvedBy: User | null = null;
  #followed: { diff: PullDiff; anchor: Anchor | undefined } | undefined;

  constructor(
    readonly pull: Pull,
    readonly diff: PullDiff,
    readonly original: Anchor,
  ) {
    this.nodeId = `PRRT_${pull.repo.site.nextId()}`;
    this.diffHunk = diff.check(original);
  }

  /** The anchor at the pull request's head, or nothing if the thread is outdated. */
  get current(): Anchor | undefined {
    const diff = this.pull.diffAt(this.pull.headSha);
    if (this.#followed?.diff !== diff) this.#followed = { diff, anchor: this.diff.follow(this.original, diff) };
    return this.#followed.anchor;
  }

  commentsFor(user: User | undefined): ReviewComment[] {
    return this.comments.filter(({ review }) => review.isVisibleTo(user));
  }

  /** As on GitHub, each reply comes with an empty review of its own. */
  reply(body: string, by: By = {}): ReviewComment {
    checkComment('PullRequestReviewComment', body);
    const comment = new ReviewComment(this, addReview(this.pull, { ...by, event: 'COMMENT' }), body);
    this.comments.push(comment);
    return comment;
  }

  resolve(user: User = this.pull.repo.site.maintainer): void {
    this.resolvedBy = user;
  }

  unresolve(): void {
    this.resolvedBy = null;
  }
}

/** Checks everything before it stores anything: one bad comment refuses the whole review. */
export function addReview(pull: Pull, options: ReviewOptions): Review {
  const review = new Review(pull, options);
  checkReview(review);
  const drafts = (options.comments ?? []).map(({ body, ...anchor }) => {
    checkComment('PullRequestReviewComment', body);
    const thread = new ReviewThread(pull, pull.diffAt(review.commit), anchor);
    thread.comments.push(new ReviewComment(thread, review, body));
    return thread;
  });
  pull.reviews.push(review);
  pull.threads.push(...drafts);
  return review;
}

function checkReview({ subject: pull, state, author, body, commit }: Review): void {
  if (!state) throw unprocessable('The event must be APPROVE, REQUEST_CHANGES or COMMENT');
  checkLength('PullRequestReview', body);
  if (pull.reviews.some((other) => other.state === 'PENDING' && other.author?.id === author?.id)) {
    throw unprocessable('User can only have one pending review per pull request');
  }
  if (author?.id === pull.author.id && state === 'APPROVED')
    throw unprocessable('Can not approve your own pull request');
  if (author?.id === pull.author.id && state === 'CHANGES_REQUESTED') {
    throw unprocessable('Can not request changes on your own pull request');
  }
  if (!pull.hasCommit(commit)) throw unprocessable('The commitOID is not part of the pull request');
}
