import { SessionError } from '../../claude/errors.ts';
import { section } from '../../claude/prompt.ts';
import type { Session } from '../../claude/session.ts';
import { delimit, fill, paragraphs } from '../../core/template.ts';
import { prepareAsk } from '../../pipeline/ask.ts';
import { type CheckedPath, CitedPaths, describeProblem } from '../../pipeline/cited-paths.ts';
import { planningDomains } from '../../pipeline/context/domains.ts';
import type { Context } from '../../pipeline/job.ts';
import type { Services } from '../../pipeline/services.ts';
import { type Elaboration, type IssueSubject, PLAN_BUDGET_CHARACTERS, REVIEW_TARGET } from './plan.ts';
import planPrompt from './prompts/plan.md';
import reviewPrompt from './prompts/review.md';
import { fits, type Reviewed, refine } from './refine.ts';
import { renderSections } from './render.ts';
import { type Plan, planSchema, verdictSchema } from './schema.ts';

const correctPaths = section(planPrompt, 'correct-paths');
const instructions = section(planPrompt, 'instructions');
const reviewInstructions = section(reviewPrompt, 'instructions');
const reviewTask = section(reviewPrompt, 'task');
const revise = section(planPrompt, 'revise');
const shrink = section(planPrompt, 'shrink');
const task = section(planPrompt, 'task');

export { openRepository as open } from '../../pipeline/ask.ts';

export async function analyse(context: Context<unknown, IssueSubject>): Promise<Elaboration> {
  const { services, models, subject, code } = context;
  const { issue, family, maxRevisions } = subject.asked;
  const tree = code.head;
  const paths = await CitedPaths.of(tree);
  const focus = { text: issue, paths: await existingPathsIn(issue, paths) };
  const { known, tools, guidance } = await prepareAsk(context, focus);
  const domains = (await planningDomains(guidance, services.log)).map((domain) => `- ${domain}`).join('\n');
  const data = [paragraphs(known, delimit('planning_domains', domains)), paragraphs(family, issue)];

  const claude = await models.claude();
  const { main, finder } = models.setup.tiers;
  const planner = claude.open({
    pass: 'elaborate',
    tier: main,
    instructions: instructions,
    tools,
    schema: planSchema,
    waits: maxRevisions > 0,
  });
  const reviewer = {
    pass: 'plan-review',
    tier: finder,
    instructions: reviewInstructions,
    tools,
    schema: verdictSchema,
  };
  try {
    services.progress.stage('Planning');
    const first = await draft(services, planner, paths, [...data, task]);
    if (maxRevisions === 0) return first;
    return await refine(first, maxRevisions, {
      async score(elaboration) {
        services.progress.stage('Reviewing the plan');
        const verdict = await claude.ask(reviewer, [...data, delimit('plan', renderSections(elaboration)), reviewTask]);
        services.log.info(`The review scored the plan ${verdict.score} of 10.`);
        return verdict;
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
  { log }: Services,
  planner: Session<Plan>,
  paths: CitedPaths,
  input: string[],
): Promise<Elaboration> {
  const ask = async (blocks: string[]): Promise<Elaboration> => {
    const plan = await planner.ask(blocks);
    return { plan, unverified: await unverifiedPaths(plan, paths) };
  };
  const first = await ask(input);
  if (first.unverified.length === 0) return first;
  try {
    return await ask([delimit('path_check', first.unverified.map(describeProblem).join('\n')), correctPaths]);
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

/** The citations that the tree does not bear out. The prose may name whatever the plan creates. */
export async function unverifiedPaths(plan: Plan, paths: CitedPaths): Promise<CheckedPath[]> {
  const areas = await Promise.all(plan.affected_areas.map(({ path, is_new }) => paths.check(path, { isNew: is_new })));
  const created = areas.filter((_, index) => plan.affected_areas[index]?.is_new).map(({ path }) => `${path}/`);
  const isPlanned = ({ path }: CheckedPath): boolean =>
    created.some((made) => made.startsWith(`${path}/`) || `${path}/`.startsWith(made));
  const mentioned = await Promise.all(paths.citedIn(proseOf(plan)).map((cited) => paths.check(cited)));
  const wrong = [...areas, ...mentioned.filter((path) => !isPlanned(path))].filter(({ problem }) => problem);
  return [...new Map(wrong.map((path) => [`${path.path} ${path.problem}`, path])).values()];
}

function proseOf({ affected_areas, user_stories, ...sections }: Plan): string {
  return [
    ...Object.values(sections),
    ...affected_areas.map(({ change }) => change),
    ...user_stories.flatMap((story) => Object.values(story)),
  ]
    .flat()
    .join('\n');
}
