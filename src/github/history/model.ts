/** Times are ISO 8601. Whatever is absent, a deleted author included, is the empty string. */
export interface Item {
  kind: ItemKind;
  repo: string;
  number: number;
  id: string;
  url: string;
  title: string;
  /** `open`, `closed` or `merged`. */
  state: string;
  stateReason: string;
  author: string;
  authorIsBot: boolean;
  authorAssociation: string;
  labels: string[];
  createdAt: string;
  updatedAt: string;
  closedAt: string;
  mergedAt: string;
  baseBranch: string;
  closedByPrs: number[];
  closerCommit: string;
  closesIssues: number[];
  /** The body, comments, reviews, each thread followed by its comments, and commits. */
  blocks: ItemBlock[];
}

export type ItemKind = 'issue' | 'pull';

export interface Written {
  id: string;
  url: string;
  author: string;
  association: string;
}

export type ItemBlock = { text: string } & (
  | { kind: 'body' }
  | ({ kind: 'comment' | 'thread-comment'; created: string; updated: string } & Written)
  | ({ kind: 'review'; state: string; submitted: string; updated: string } & Written)
  | { kind: 'thread'; id: string; path: string; line: number; resolved: boolean; outdated: boolean }
  | { kind: 'commit'; sha: string; committed: string; headline: string }
);

/** Enough to tell whether an item has changed, and to fetch it. */
export type ListedItem = Pick<Item, 'kind' | 'id' | 'number' | 'updatedAt'>;

/** A commit of the default branch. */
export interface BranchCommit {
  sha: string;
  committedAt: string;
  /** The pull request that brought it, or 0. */
  pr: number;
}
