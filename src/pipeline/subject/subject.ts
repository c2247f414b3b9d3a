import type { RepoRef } from '../../core/references.ts';
import type { Git } from '../../git/git.ts';
import type { PullRequest } from '../../github/pulls.ts';
import type { Subject } from '../job.ts';
import type { Workspace } from '../workspace.ts';

/** Everything about a change that shapes its review. It is part of the cache key. */
export interface ChangeFacts {
  /** `owner/repo#123`; absent for local work, which is known by its trees alone. */
  pullRequest?: string;
  title: string;
  body: string;
  /** Only the feature ids in it matter. */
  branch: string;
  /** A commit, or a tree for local work. */
  head: string;
  /** The base's tip, which the rules come from. */
  rules: string;
  /** The change is `head` against the merge base of this and `head`; for local work, against this itself. */
  comparedWith: string;
}

export interface OpenChange {
  /** Reads the objects of the head, the base and the rules. */
  git: Git;
  base: string;
}

export interface Linked {
  name: string;
  text: string;
  /** The team's comments on it, as blocks of a prompt. */
  decisions?: string;
}

export interface ChangeSubject {
  label: string;
  /** The branch or ref that it is compared with. */
  baseName: string;
  repo: RepoRef | undefined;
  pull?: PullRequest;
  workspace: Workspace;
  /** At most one `ls-remote`, and no fetch. */
  facts(): Promise<ChangeFacts>;
  /** What was left out of it. Never cached. */
  notices?(): Promise<string[]>;
  /** The issues that it says it settles. */
  issues?(): Promise<Linked[]>;
  /** Fetches what is missing. */
  open(): Promise<OpenChange>;
}

/** A change at one moment, as the pipeline takes it. */
export interface FixedChange extends Subject, Pick<ChangeSubject, 'open' | 'issues'> {
  facts: ChangeFacts;
}
