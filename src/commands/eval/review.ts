import { UserError } from '../../core/errors.ts';
import type { Analysis, Finding } from '../../core/report.ts';
import { isAtLeast, type Severity } from '../../core/severity.ts';
import { hasFailedPass, isWorthKeeping, stands } from '../../findings/verdict.ts';
import { type CacheOptions, ResultSlot } from '../../pipeline/analyze.ts';
import { loadKnowledge } from '../../pipeline/context/load.ts';
import { type KnowledgeOptions, type KnowledgeSources, sessionScope } from '../../pipeline/context/resolve.ts';
import type { ModelOptions, Models } from '../../pipeline/models.ts';
import { changeScope } from '../../pipeline/review/change-scope.ts';
import { planReview } from '../../pipeline/review/plan.ts';
import { runPlan } from '../../pipeline/review/run.ts';
import { type PassOptions, passOptionsOf } from '../../pipeline/review/scope.ts';
import type { Services } from '../../pipeline/services.ts';
import { Sessions } from '../../pipeline/sessions.ts';
import type { CaseChange } from './change.ts';

/** One way of reviewing. */
export interface Configuration extends ModelOptions, KnowledgeOptions, CacheOptions, PassOptions {
  minSeverity: Severity;
}

export interface Reviewer {
  services: Services;
  options: Configuration;
  models: Models;
}

/** The findings that a user would be asked to act on, from the stages that `review` runs. */
export async function reviewCase(
  { services, options, models }: Reviewer,
  subject: string,
  { facts, open }: CaseChange,
  knowledge: KnowledgeSources,
): Promise<{ findings: Finding[]; reused: boolean }> {
  // A score without the wiki must not pass for one with it.
  const [lacking] = knowledge.unchecked ?? [];
  if (lacking) throw new UserError(lacking.reason);
  const passes = passOptionsOf(options);
  const slot = new ResultSlot<Analysis>(services, options, {
    command: 'eval',
    subject,
    inputs: { facts, passes },
    models,
    knowledge,
  });
  const analyse = async (): Promise<Analysis> => {
    const scope = await changeScope(await open(), facts);
    const loaded = await loadKnowledge(
      knowledge,
      { rules: scope.rules, changedPaths: scope.files.map(({ path }) => path) },
      services.log,
    );
    const plan = await planReview(scope, loaded, passes, models.setup.tiers, services.log);
    const analysis = await runPlan(plan, services, models, new Sessions(models, slot.cache, sessionScope(knowledge)));
    if (hasFailedPass(analysis)) throw new UserError('A pass failed.');
    return analysis;
  };
  const { result, hit } = await slot.obtain(analyse, isWorthKeeping);
  return {
    findings: result.findings.filter((finding) => stands(finding) && isAtLeast(finding.severity, options.minSeverity)),
    reused: hit,
  };
}
