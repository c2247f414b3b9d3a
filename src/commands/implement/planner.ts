import { section } from '../../claude/prompt.ts';
import type { Session } from '../../claude/session.ts';
import { bashTool } from '../../claude/tools/bash.ts';
import { projectBlock } from '../../core/project.ts';
import { delimit, paragraphs } from '../../core/template.ts';
import { knowledgeBlock } from '../../pipeline/change/briefing.ts';
import { readingTools } from '../../pipeline/change/tools.ts';
import { CitedPaths, describeProblem } from '../../pipeline/cited-paths.ts';
import { planningDomains } from '../../pipeline/context/domains.ts';
import { Guidance } from '../../pipeline/context/guidance.ts';
import { type PlanAnswer, planAnswer, planVerdict } from './answers.ts';
import { fails, outcomeOf } from './checks.ts';
import { briefing } from './discussion.ts';
import type { Job } from './job.ts';
import planPrompt from './prompts/plan.md';
import planReviewPrompt from './prompts/plan-review.md';
import type { Plan } from './state.ts';

const instructions = section(planPrompt, 'instructions');
const correctPaths = section(planPrompt, 'paths');
const reviewInstructions = section(planReviewPrompt, 'instructions');
const reviewTask = section(planReviewPrompt, 'task');

/** The planning conversation. A revision continues it, so nothing is read twice. */
export class Planner {
  #session: Session<PlanAnswer> | undefined;

  private constructor(
    private readonly job: Job,
    private readonly data: string[],
    private readonly paths: CitedPaths,
  ) {}

  static async open(job: Job): Promise<Planner> {
    const { editor, situation, services } = job;
    const paths = await CitedPaths.of(editor.work.tree(await editor.work.head()));
    const text = `${situation.request.title}\n${situation.request.body}`;
    const known = await knowledgeBlock(
      editor.rules,
      editor.knowledge,
      { paths: paths.citedIn(text), text },
      services.log,
    );
    const domains = await planningDomains(new Guidance(editor.rules, services.log), services.log);
    const standing = paragraphs(
      known,
      projectBlock(editor.host.project),
      delimit('planning_domains', domains.join('\n')),
    );
    const failed = situation.state?.progress[0]?.checks?.results.filter(fails) ?? [];
    const lines = failed.map((check) => `${check.command} (exit code ${outcomeOf(check)})`);
    const data = [standing, ...briefing(situation, undefined, await editor.work.commits())];
    return new Planner(job, [...data, delimit('commands_that_failed', lines.join('\n'))].filter(Boolean), paths);
  }

  /** Asks for a plan, and once more if it names files that are not there. */
  async draft(input: string[]): Promise<PlanAnswer> {
    const first = await this.#ask(input);
    const files = first.work_packages.flatMap((pack) => pack.files);
    const created = new Set(files.filter(({ is_new }) => is_new).map(({ path }) => path));
    const checked = await Promise.all(files.map(({ path }) => this.paths.check(path, { isNew: created.has(path) })));
    const problems = checked.filter(({ problem }) => problem).map(describeProblem);
    if (problems.length === 0) return first;
    return this.#ask([delimit('path_check', [...new Set(problems)].join('\n')), correctPaths]);
  }

  async review(plan: Plan): Promise<{ score: number; gaps: string[] }> {
    const { editor, models } = this.job;
    const spec = { pass: 'plan-review', tier: models.setup.tiers.finder, schema: planVerdict };
    return (await editor.claude()).ask(
      { ...spec, instructions: reviewInstructions, tools: await readingTools(editor) },
      [...this.data, delimit('plan', plan.text), reviewTask],
    );
  }

  async close(): Promise<void> {
    await this.#session?.close();
  }

  async #ask(input: string[]): Promise<PlanAnswer> {
    const { editor, tiers } = this.job;
    const opening = this.#session ? [] : this.data;
    const spec = {
      pass: 'plan',
      tier: tiers.plan,
      instructions: instructions,
      schema: planAnswer,
      mayHoldDummies: true,
      waits: true,
    };
    const tools = [...(await readingTools(editor)), bashTool(editor.shell)];
    this.#session ??= (await editor.claude()).open({ ...spec, tools });
    const answer = await this.#session.ask([...opening, ...input]);
    // Its shell is for trying commands.
    await editor.work.discard();
    return answer;
  }
}
