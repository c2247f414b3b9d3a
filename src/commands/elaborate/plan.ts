import type { CheckedPath } from '../../pipeline/cited-paths.ts';
import type { Plan, Verdict } from './answers.ts';

export const REVIEW_TARGET = 8;

/** Past this, a plan crowds out the code in the session that implements it. */
export const PLAN_BUDGET_CHARACTERS = 40_000;

/** What the cache holds. The footer is added when it is shown, since it names the tool's version. */
export interface Elaboration {
  plan: Plan;
  unverified: CheckedPath[];
  review?: Verdict;
  /** Why `--review` could not finish. */
  reviewError?: string;
}
