import { SessionError } from '../../claude/errors.ts';
import { type Elaboration, PLAN_BUDGET_CHARACTERS, REVIEW_TARGET } from './plan.ts';
import { renderSections } from './render.ts';
import type { Verdict } from './schema.ts';

export type Reviewed = Elaboration & { review: Verdict };

export interface Refiner {
  score(draft: Elaboration): Promise<Verdict>;
  revise(draft: Reviewed): Promise<Elaboration>;
}

/** Every version is scored, and the best is kept: a revision can be worse than what it revised. */
export async function refine(first: Elaboration, maxRevisions: number, refiner: Refiner): Promise<Elaboration> {
  let best: Reviewed | undefined;
  try {
    let draft = first;
    for (let revisions = 0; ; revisions++) {
      const reviewed = { ...draft, review: await refiner.score(draft) };
      if (!best || rank(reviewed) >= rank(best)) best = reviewed;
      if ((isGoodEnough(reviewed) && fits(reviewed)) || revisions === maxRevisions) return best;
      draft = await refiner.revise(reviewed);
    }
  } catch (error) {
    if (!(error instanceof SessionError)) throw error;
    return { ...(best ?? first), reviewError: error.message };
  }
}

export function fits(draft: Elaboration): boolean {
  return renderSections(draft).length <= PLAN_BUDGET_CHARACTERS;
}

function isGoodEnough({ review }: Reviewed): boolean {
  return review.score >= REVIEW_TARGET;
}

/** Reaching the target counts most, then fitting the budget, then the score. */
function rank(draft: Reviewed): number {
  return (isGoodEnough(draft) ? 200 : 0) + (fits(draft) ? 100 : 0) + draft.review.score;
}
