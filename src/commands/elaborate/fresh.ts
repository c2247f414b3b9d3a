// Everything that a cache hit does not need.
import type { Cache } from '../../cache/cache.ts';
import { SessionError } from '../../claude/errors.ts';
import type { Session } from '../../claude/session.ts';
import { redactDeep } from '../../core/redact.ts';
import { delimit, fill, paragraphs } from '../../core/template.ts';
import { prepareAsk } from '../../pipeline/ask.ts';
import { CitedPaths, describeProblem } from '../../pipeline/cited-paths.ts';
import { planningDomains } from '../../pipeline/context/domains.ts';
import type { KnowledgeSources } from '../../pipeline/context/resolve.ts';
import type { Models } from '../../pipeline/models.ts';
import type { Services } from '../../pipeline/services.ts';
import type { RepositorySubject } from '../../pipeline/subject/repository.ts';
import { type Plan, planSchema, verdictSchema } from './answers.ts';
import { unverifiedPaths } from './paths.ts';
import { type Elaboration, PLAN_BUDGET_CHARACTERS, REVIEW_TARGET } from './plan.ts';
import correctPaths from './prompts/correct-paths.md';
import instructions from './prompts/instructions.md';
import reviewInstructions from './prompts/review.md';
import reviewTask from './prompts/review-task.md';
import revise from './prompts/revise.md';
import shrink from './prompts/shrink.md';
import task from './prompts/task.md';
import { fits, type Reviewed, refine } from './refine.ts';
import { renderSections } from './render.ts';

export interface ElaborationRequest {
  services: Services;
  subject: RepositorySubject;
  models: Models;
  knowledge: KnowledgeSources;
  cache: Cache;
  /** The issue and its family, as the model reads them. */
  issue: string;
  family: string;
  /** 0 without `--review`. */
  maxRevisions: number;
}

export async function elaborateIssue(request: ElaborationRequest): Promise<Elaboration> {
  const { services, models, knowledge: sources, cache, issue, family, maxRevisions } = request;
  const tree = await request.subject.open();
  const paths = await CitedPaths.of(tree);
  const focus = { text: issue, paths: await existingPathsIn(issue, paths) };
  const { known, tools, guidance } = await prepareAsk({ runtime: services, tree, models, sources, cache, focus });
  const domains = (await planningDomains(guidance, services.log)).map((domain) => `- ${domain}`).join('\n');
  const data = [paragraphs(known, delimit('planning_domains', domains)), paragraphs(family, issue)];

  const claude = await models.claude();
  const { main, finder } = models.setup.tiers;
  const planner = claude.open({
    pass: 'elaborate',
    tier: main,
    instructions: instructions.trim(),
    tools,
    schema: planSchema,
  });
  const reviewer = {
    pass: 'plan-review',
    tier: finder,
    instructions: reviewInstructions.trim(),
    tools,
    schema: verdictSchema,
  };
  try {
    services.progress.stage('Planning');
    const first = await draft(services, planner, paths, [...data, task.trim()]);
    if (maxRevisions === 0) return first;
    return await refine(first, maxRevisions, {
      async score(elaboration) {
        services.progress.stage('Reviewing the plan');
        const verdict = await claude.ask(reviewer, [
          ...data,
          delimit('plan', renderSections(elaboration)),
          reviewTask.trim(),
        ]);
        services.log.info(`The review scored the plan ${verdict.score} of 10.`);
        return redactDeep(verdict, services.secrets.redact);
      },
      revise(reviewed) {
        services.progress.stage('Refining the plan');
        return draft(services, planner, paths, revisionRequest(reviewed));
      },
    });
  } finally {
    await planner.close();
  }
}

/** Asks for a plan, and once more if it cites paths that are not there. */
async function draft(
  { secrets, log }: Services,
  planner: Session<Plan>,
  paths: CitedPaths,
  input: string[],
): Promise<Elaboration> {
  const ask = async (blocks: string[]): Promise<Elaboration> => {
    const plan = await planner.ask(blocks);
    return redactDeep({ plan, unverified: await unverifiedPaths(plan, paths) }, secrets.redact);
  };
  const first = await ask(input);
  if (first.unverified.length === 0) return first;
  try {
    return await ask([delimit('path_check', first.unverified.map(describeProblem).join('\n')), correctPaths.trim()]);
  } catch (error) {
    if (!(error instanceof SessionError)) throw error;
    log.warn(`The plan's paths could not be corrected: ${error.message}`);
    return first;
  }
}

function revisionRequest(reviewed: Reviewed): string[] {
  const { score, gaps } = reviewed.review;
  const sizes = { size: `${renderSections(reviewed).length}`, budget: `${PLAN_BUDGET_CHARACTERS}` };
  return [
    delimit('review_gaps', gaps.map((gap) => `- ${gap}`).join('\n')),
    paragraphs(
      fill(revise, { score: `${score}`, target: `${REVIEW_TARGET}` }),
      fits(reviewed) ? '' : fill(shrink, sizes),
    ),
  ];
}

async function existingPathsIn(text: string, paths: CitedPaths): Promise<string[]> {
  const checked = await Promise.all(paths.citedIn(text).map((cited) => paths.check(cited)));
  return checked.flatMap(({ path, problem }) => (problem ? [] : [path]));
}
