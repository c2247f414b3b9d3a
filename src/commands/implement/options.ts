import type { Effort } from '../../claude/models.ts';
import type { ItemRef } from '../../core/references.ts';
import type { GuardedChange } from '../../pipeline/change/guarded.ts';
import type { KnowledgeOptions } from '../../pipeline/context/resolve.ts';

/** The optional ones are flags that only `implement` has. */
export interface ImplementOptions extends KnowledgeOptions {
  /** Verifies and reviews a finished pull request again, if its files have changed since. */
  recheck?: boolean;
  /** False never prompts. */
  interactive: boolean;
  planModel: string;
  planEffort: Effort;
  implementModel: string | undefined;
  implementWorkerModel: string | undefined;
  implementWorkerEffort: Effort;
  maxCost: number;
  diffExclusions: boolean;
  noProve: boolean;
  finderTools: string[];
  noPlan: boolean;
  noPlanReuse: boolean;
  noPlanReview: boolean;
  noPlanComment: boolean;
  noSimplify: boolean;
  noVerify: boolean;
  noReview: boolean;
  noCommitProgress: boolean;
  noCapture: boolean;
  captureWiki: boolean;
  yes: boolean;
  noReportComment?: boolean;
  noSpecialists?: boolean;
  verifyAdversarial?: boolean;
  maxReviewIterations?: number;
  allowUnelaborated?: boolean;
  noResume?: boolean;
  base?: string;
  note?: string;
  local?: boolean;
  force?: boolean;
}

export type StopState = 'blocked' | 'needs-context' | 'partial';

export type ImplementResult =
  | {
      state: 'opened';
      pull: ItemRef;
      tree: string | undefined;
      /** What the repairs did that the pull request's diff may not show. */
      guarded: GuardedChange[];
      /** Unmet criteria, standing findings and checks that did not happen, a line of untrusted text each. */
      unresolved: string[];
    }
  | { state: 'no-changes' }
  | { state: StopState; reason: string };

/** Only a task with `--local` ends on a local branch. */
export type Ending = ImplementResult | { state: 'local' };
