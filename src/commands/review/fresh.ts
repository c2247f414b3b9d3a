// Everything that a cache hit does not need.
import { repoName } from '../../core/references.ts';
import type { Analysis, Capture } from '../../core/report.ts';
import type { ResultSlot } from '../../pipeline/analyze.ts';
import { captureFromFindings } from '../../pipeline/capture/capture.ts';
import { loadKnowledge } from '../../pipeline/context/load.ts';
import { type KnowledgeSources, sessionScope } from '../../pipeline/context/resolve.ts';
import type { Models } from '../../pipeline/models.ts';
import { changeScope } from '../../pipeline/review/change-scope.ts';
import { type FollowUp, followUp } from '../../pipeline/review/follow-up.ts';
import { type Plan, planReview } from '../../pipeline/review/plan.ts';
import { ruleChangeNotices } from '../../pipeline/review/rule-changes.ts';
import { runPlan } from '../../pipeline/review/run.ts';
import type { PassOptions } from '../../pipeline/review/scope.ts';
import type { Services } from '../../pipeline/services.ts';
import { Sessions } from '../../pipeline/sessions.ts';
import type { ChangeFacts, ChangeSubject } from '../../pipeline/subject/subject.ts';
import { keepProposals } from '../../pipeline/write-back/keep.ts';

export interface ReviewRequest {
  services: Services;
  subject: ChangeSubject;
  facts: ChangeFacts;
  passes: PassOptions;
  models: Models;
  knowledge: KnowledgeSources;
  slot: ResultSlot<Analysis>;
}

export interface FreshReview {
  plan: Plan;
  sessions: Sessions;
  analyse(): Promise<Analysis>;
  followUp: FollowUp;
  /** Proposals only: a review never writes to the wiki. */
  capture(analysis: Analysis): Promise<Capture | undefined>;
}

export async function prepareReview(request: ReviewRequest): Promise<FreshReview> {
  const { services, subject, facts, models, knowledge: sources } = request;
  const scope = await changeScope(await subject.open(), facts);
  services.progress.stage('Loading patterns and memory');
  const knowledge = await loadKnowledge(
    sources,
    { rules: scope.rules, changedPaths: scope.files.map(({ path }) => path) },
    services.log,
  );
  const plan = await planReview(scope, knowledge, request.passes, models.setup.tiers, services.log);
  const sessions = new Sessions(models, request.slot.cache, sessionScope(sources));
  return {
    plan,
    sessions,
    async analyse(): Promise<Analysis> {
      const analysis = await runPlan(plan, services, models, sessions);
      return { ...analysis, notices: [...ruleChangeNotices(scope.files, sources), ...analysis.notices] };
    },
    followUp: async (questions) =>
      models.setup.engine === 'rules' ? new Map() : followUp(questions, plan, sessions, services),
    async capture({ findings }: Analysis): Promise<Capture | undefined> {
      if (!sources.wiki || models.setup.engine === 'rules') return undefined;
      const source = facts.pullRequest ?? (subject.repo ? `${repoName(subject.repo)}#0` : 'local work');
      const capture = await captureFromFindings(findings, {
        runtime: services,
        sessions,
        tier: plan.tiers.main,
        knowledge,
        source,
        wiki: sources.wiki,
        tree: scope.head,
      });
      if (capture) await keepProposals(services, { capture, source, wiki: sources.wiki, command: 'review' });
      return capture;
    },
  };
}
