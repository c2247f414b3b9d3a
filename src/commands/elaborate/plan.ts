import type { CheckedPath } from '../../pipeline/cited-paths.ts';
import type { WholeIssue } from '../../pipeline/subject/issue.ts';
import type { RepositorySubject } from '../../pipeline/subject/repository.ts';
import type { Plan, Verdict } from './schema.ts';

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

export interface IssueSubject extends RepositorySubject {
  issue: WholeIssue;
  /** The issue and its family as the model reads them, and how often to revise: 0 without `--review`. */
  asked: { issue: string; family: string; maxRevisions: number };
}
