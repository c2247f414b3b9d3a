// The flags that `implement` and `ship` share.
import { toggle } from './setting.ts';
import { SETTINGS } from './settings.ts';

const { planModel, planEffort, implementModel, implementWorkerModel, implementWorkerEffort } = SETTINGS;

export const MODEL_FLAGS = { planModel, planEffort, implementModel, implementWorkerModel, implementWorkerEffort };

export const STAGE_FLAGS = {
  noPlan: toggle('--no-plan', 'work from the issue alone'),
  noPlanReuse: toggle('--no-plan-reuse', 'plan again, although a plan for this issue is posted'),
  noPlanReview: toggle('--no-plan-review', 'do not have the plan scored and revised'),
  noPlanComment: toggle('--no-plan-comment', 'do not post the plan or its review'),
  noSimplify: toggle('--no-simplify', 'skip the pass that removes needless code'),
  noVerify: toggle('--no-verify', 'skip the check of the acceptance criteria; the verification commands still run'),
  noReview: toggle('--no-review', 'skip the review loop'),
  noCommitProgress: toggle('--no-commit-progress', 'do not print and push each commit; push once for each stage'),
};
