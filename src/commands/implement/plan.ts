import { isOneSessionsFault } from '../../claude/errors.ts';
import { section } from '../../claude/prompt.ts';
import { delimit, fill, paragraphs } from '../../core/template.ts';
import type { PlanAnswer } from './answers.ts';
import { bullets } from './comments.ts';
import type { Job } from './job.ts';
import { planComment, plannedFor, planOf, postedPlan } from './plan-comment.ts';
import { Planner } from './planner.ts';
import planPrompt from './prompts/plan.md';
import { orWarn } from './stage.ts';
import { brief, type Plan } from './state.ts';
import { STOP_STATES, Stop } from './stop.ts';

const revise = section(planPrompt, 'revise');
const task = section(planPrompt, 'task');

const GOOD_SCORE = 8;

export async function obtainPlan(job: Job): Promise<Plan | undefined> {
  const { options, services, progress } = job;
  if (options.noPlan) return undefined;
  const earlier = options.noPlanReuse
    ? undefined
    : (job.journal.state.plan ?? postedPlan(job.situation, job.situation.fingerprint));
  if (earlier) services.log.info('Reusing the plan, since the issue has not changed. --no-plan-reuse makes a new one.');
  if (progress.done.includes('implement') && !options.noPlanReuse) return earlier;
  if (earlier && (earlier.reviewed || options.noPlanReview)) return earlier;
  const planner = await Planner.open(job);
  try {
    services.progress.stage('Planning');
    const plan = earlier ?? (await settle(job, await planner.draft([task]), false));
    return options.noPlanReview ? plan : await reviewed(job, planner, plan);
  } finally {
    await planner.close();
  }
}

async function reviewed(job: Job, planner: Planner, plan: Plan): Promise<Plan> {
  const { services, options, journal } = job;
  try {
    services.progress.stage('Reviewing the plan');
    const { score, gaps } = await planner.review(plan);
    services.log.info(`The review scored the plan ${score} of 10.`);
    if (score >= GOOD_SCORE) {
      const text = paragraphs(plan.text, bullets('Also mind, says its review', brief(gaps)));
      return await keep(job, { ...plan, text, reviewed: true });
    }
    if (!options.noPlanComment) {
      const key = plannedFor(journal.state.fingerprint);
      const blocks = [`The first plan scored ${score} of 10, so it is revised once.`, bullets('Gaps', brief(gaps))];
      const { model } = job.models.setup.tiers.finder;
      await orWarn(job, job.comments?.put({ kind: 'planReview', blocks, model, markers: [key] }, key));
    }
    services.progress.stage('Revising the plan');
    const request = [
      delimit('plan', plan.text),
      delimit('review_gaps', gaps.join('\n')),
      fill(revise, { score: `${score}` }),
    ];
    return await settle(job, await planner.draft(request.filter(Boolean)), true);
  } catch (error) {
    if (!isOneSessionsFault(error)) throw error;
    services.log.warn(`The plan is used as it is, because its review failed: ${error.message}`);
    return plan;
  }
}

/** Keeps a plan, and stops the run unless it is ready. */
async function settle(job: Job, answer: PlanAnswer, isReviewed: boolean): Promise<Plan> {
  const plan = await keep(job, planOf(answer, isReviewed));
  if (answer.status === 'PLAN_READY') return plan;
  const questions = brief(answer.questions).join(' ');
  throw new Stop(STOP_STATES[answer.status], `The plan is ${answer.status}: ${questions}`);
}

async function keep({ options, journal, comments, services, tiers }: Job, plan: Plan): Promise<Plan> {
  const { state } = journal;
  state.plan = options.noPlanComment && plan.ready ? plan : undefined;
  if (options.noPlanComment) await journal.write('The plan is made.');
  else {
    const draft = planComment(plan, state.fingerprint, tiers.plan.model);
    services.log.debug(`The plan is at ${await comments?.put(draft, plannedFor(state.fingerprint))}`);
  }
  return plan;
}
