import { UserError } from '../../core/errors.ts';
import type { ItemRef } from '../../core/references.ts';
import type { GitHub } from '../../github/client.ts';
import type { MergeMethod } from '../../github/merging.ts';
import type { GuardedChange } from '../../pipeline/change/guarded.ts';
import type { Services } from '../../pipeline/services.ts';

export interface ShipOptions {
  dryRun: boolean;
  noMerge: boolean;
  mergeMethod: MergeMethod;
  /** A sub-issue's number; 0 is the first. */
  startAt: number;
  allowGuardedChanges: boolean;
  allowUnelaborated: boolean;
  interval: number;
  queueTimeout: number;
  noCapture: boolean;
  captureWiki: boolean;
  yes: boolean;
}

interface Stopped {
  state: string;
  reason: string;
}

export interface Opened {
  state: 'opened';
  pull: ItemRef;
  /** The files that were verified and reviewed. */
  tree: string | undefined;
  /** As for `Green`. */
  guarded: GuardedChange[];
  /** Unmet criteria, review findings that still stand, and checking stages that failed. */
  unresolved: string[];
}

export type Implemented = Opened | { state: 'no-changes' } | Stopped;

/** `guarded` is what the repairs did. The final diff cannot show that one removed a test of the same pull request. */
export interface Green {
  state: 'green';
  sha: string;
  guarded: GuardedChange[];
}

/** The two commands that `ship` drives. They share one sandbox and one budget. */
export interface Delegates {
  implement(issue: ItemRef): Promise<Implemented>;
  /** `requireWanted` throws to stop it before a repair or a push. */
  fix(pull: ItemRef, requireWanted: () => Promise<void>): Promise<Green | Stopped>;
  /** US dollars so far; null once a model without a price was used. */
  spent(): number | null;
}

/** What `ship` is handed of other commands. */
export interface Borrowed {
  /** Sets up the models and the sandbox. It is called only if there is work. */
  startDelegates(): Promise<Delegates>;
  hasCriteria(issue: ItemRef): Promise<boolean>;
}

export interface Shipping extends Borrowed {
  services: Services;
  github: GitHub;
  options: ShipOptions;
  meta: ItemRef;
}

/** Why a sub-issue goes no further. The run goes on with those that do not depend on it. */
export class Skip extends UserError {}

export const PASSED_OVER = 'It comes before --start-at.';
