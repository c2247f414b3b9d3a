// The review of a change, as `review` and `eval` give it to the pipeline.
import { inBackground, memoized } from '../../core/once.ts';
import type { Analysis } from '../../core/report.ts';
import { Symbols } from '../../knowledge/code/symbols.ts';
import type { Context, Run } from '../job.ts';
import type { Environment } from '../prove/environment.ts';
import type { Proven, Prover } from '../prove/prover.ts';
import type { FixedChange } from '../subject/subject.ts';
import { ruleChangeNotices } from './account.ts';
import { changeScope } from './change-scope.ts';
import { type FollowUp, followUp } from './follow-up.ts';
import { excludedBy } from './machine-written.ts';
import { type Plan, planReview } from './plan.ts';
import { outlineAhead } from './related.ts';
import { findWithRules, type RuleFindings } from './rule-findings.ts';
import { runPlan } from './run.ts';
import type { PassOptions, Scope } from './scope.ts';

/** With --prove. */
export interface Provable {
  proving?(): Promise<{ environment: Environment; earlier: Proven[] }>;
}

export type ReviewContext = Context<PassOptions, FixedChange & Provable, Scope>;

export async function open({
  subject,
  services,
  options,
  models,
}: Run<{ postReview?: boolean; inline?: boolean } & PassOptions, FixedChange>): Promise<Scope> {
  const repo = (options.postReview || options.inline) && models.setup.engine !== 'rules' ? subject.repo : undefined;
  const [change, issues, dismissals] = await Promise.all([
    subject.open(),
    subject.issues?.(),
    repo && import('../feedback/dismissals.ts').then(({ readDismissals }) => readDismissals(services, repo)),
  ]);
  const scope = await changeScope(change, subject.facts, issues);
  const symbols = new Symbols(scope.head, services.signal);
  if (models.setup.engine !== 'rules') outlineAhead(scope.files, symbols);
  return { ...scope, symbols, dismissals };
}

const proverOf = memoized(async ({ services, models, code, subject }: ReviewContext): Promise<Prover | undefined> => {
  if (!subject.proving) return undefined;
  const { environment, earlier } = await subject.proving();
  return new (await import('../prove/prover.ts')).Prover(services, models, environment, code.head, earlier);
});

export const planOf = memoized(async (context: ReviewContext): Promise<Plan> => {
  const { code, knowledge, options, models, services } = context;
  const prover = await proverOf(context);
  return planReview(code, knowledge, options, models, services, prover ? [prover.dependencyTool()] : []);
});

export async function analyse(context: ReviewContext): Promise<Analysis> {
  const { services, models, sessions, sources } = context;
  const prover = await proverOf(context);
  // A sandbox that does not work must show before anything is spent.
  await prover?.environment.setting.sandbox();
  const ruling = inBackground(runRules(context));
  const analysis = await runPlan(await planOf(context), services, models, sessions, { prover, ruling });
  return { ...analysis, notices: [...ruleChangeNotices(await planOf(context), sources), ...analysis.notices] };
}

/** While the code around the change is searched for, and on the trees that were just parsed. */
async function runRules({ code, knowledge, options, services }: ReviewContext): Promise<RuleFindings> {
  const [{ excluded }] = await Promise.all([excludedBy(options, code), code.symbols?.idle()]);
  return findWithRules({ scope: code, knowledge, excluded }, services);
}

export function followUpIn(context: ReviewContext): FollowUp {
  const { services, models, sessions } = context;
  return async (questions) =>
    models.setup.engine === 'rules' ? new Map() : followUp(questions, await planOf(context), sessions, services);
}
