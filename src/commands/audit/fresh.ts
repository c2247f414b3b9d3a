// Everything that a cache hit does not need.
import type { Analysis } from '../../core/report.ts';
import type { ResultSlot } from '../../pipeline/analyze.ts';
import { loadKnowledge } from '../../pipeline/context/load.ts';
import { type KnowledgeSources, sessionScope } from '../../pipeline/context/resolve.ts';
import type { Models } from '../../pipeline/models.ts';
import { type Plan, planReview } from '../../pipeline/review/plan.ts';
import { runPlan } from '../../pipeline/review/run.ts';
import type { PassOptions } from '../../pipeline/review/scope.ts';
import type { Services } from '../../pipeline/services.ts';
import { Sessions } from '../../pipeline/sessions.ts';
import type { RepositorySubject } from '../../pipeline/subject/repository.ts';
import { takeInventory } from './inventory.ts';
import { auditScope } from './scope.ts';

export interface AuditRequest {
  services: Services;
  subject: RepositorySubject;
  passes: PassOptions;
  models: Models;
  knowledge: KnowledgeSources;
  slot: ResultSlot<Analysis>;
}

export interface FreshAudit {
  plan: Plan;
  sessions: Sessions;
  analyse(): Promise<Analysis>;
}

export async function prepareAudit(request: AuditRequest): Promise<FreshAudit> {
  const { services, subject, passes, models, knowledge: sources } = request;
  const tree = await subject.open();
  const inventory = await takeInventory(tree, subject.label, passes.diffExclusions);
  services.progress.stage('Loading patterns and memory');
  const auditedPaths = inventory.text.map(({ path }) => path);
  const knowledge = await loadKnowledge(sources, { rules: tree, changedPaths: [], auditedPaths }, services.log);
  const ofText = await planReview(
    auditScope(tree, inventory.text),
    knowledge,
    passes,
    models.setup.tiers,
    services.log,
  );
  // The report accounts for the files that never reached the plan, too.
  const plan: Plan = {
    ...ofText,
    scope: { ...ofText.scope, files: inventory.files },
    excluded: [...inventory.excluded, ...ofText.excluded],
    missing: [...inventory.missing, ...ofText.missing],
  };
  const sessions = new Sessions(models, request.slot.cache, sessionScope(sources));
  return { plan, sessions, analyse: () => runPlan(plan, services, models, sessions) };
}
