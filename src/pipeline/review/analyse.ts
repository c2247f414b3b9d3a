// The review of a change, as `review` and `eval` give it to the pipeline.
import { memoized } from '../../core/once.ts';
import type { Analysis } from '../../core/report.ts';
import type { Context, Run } from '../job.ts';
import type { FixedChange } from '../subject/subject.ts';
import { ruleChangeNotices } from './account.ts';
import { changeScope } from './change-scope.ts';
import { type FollowUp, followUp } from './follow-up.ts';
import { type Plan, planReview } from './plan.ts';
import { runPlan } from './run.ts';
import type { PassOptions, Scope } from './scope.ts';

export type ReviewContext = Context<PassOptions, FixedChange, Scope>;

export async function open({ subject }: Run<unknown, FixedChange>): Promise<Scope> {
  return changeScope(await subject.open(), subject.facts, await subject.issues?.());
}

export const planOf = memoized(
  ({ code, knowledge, options, models, services }: ReviewContext): Promise<Plan> =>
    planReview(code, knowledge, options, models, services),
);

export async function analyse(context: ReviewContext): Promise<Analysis> {
  const { services, models, sessions, code, sources } = context;
  const analysis = await runPlan(await planOf(context), services, models, sessions);
  return { ...analysis, notices: [...ruleChangeNotices(code.files, sources), ...analysis.notices] };
}

export function followUpIn(context: ReviewContext): FollowUp {
  const { services, models, sessions } = context;
  return async (questions) =>
    models.setup.engine === 'rules' ? new Map() : followUp(questions, await planOf(context), sessions, services);
}
