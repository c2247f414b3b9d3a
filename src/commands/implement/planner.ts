import type { Session } from '../../claude/session.ts';
import { redactDeep } from '../../core/redact.ts';
import { delimit, paragraphs } from '../../core/template.ts';
import { knowledgeBlock } from '../../pipeline/change/briefing.ts';
import { readingTools } from '../../pipeline/change/tools.ts';
import { CitedPaths, describeProblem } from '../../pipeline/cited-paths.ts';
import { planningDomains } from '../../pipeline/context/domains.ts';
import { Guidance } from '../../pipeline/context/guidance.ts';
import { type PlanAnswer, planAnswer, planVerdict } from './answers.ts';
import { briefing } from './briefing.ts';
import type { Job } from './job.ts';
import instructions from './prompts/plan.md';
import correctPaths from './prompts/plan-paths.md';
import reviewInstructions from './prompts/plan-review.md';
import reviewTask from './prompts/plan-review-task.md';
import type { Plan } from './state.ts';

/** The planning conversation. A revision continues it, so nothing is read twice. */
export class Planner {
  #session: Session<PlanAnswer> | undefined;

  private constructor(
    private readonly job: Job,
    private readonly data: string[],
    private readonly paths: CitedPaths,
  ) {}

  static async open(job: Job): Promise<Planner> {
    const { editor, site, services } = job;
    const paths = await CitedPaths.of(editor.work.tree(await editor.work.head()));
    const text = `${site.issue.title}\n${site.issue.body}`;
    const known = await knowledgeBlock(
      editor.rules,
      editor.knowledge,
      { paths: paths.citedIn(text), text },
      services.log,
    );
    const domains = await planningDomains(new Guidance(editor.rules, services.log), services.log);
    const standing = paragraphs(known, delimit('planning_domains', domains.join('\n')));
    return new Planner(job, [standing, ...briefing(site, undefined, await editor.work.commits())], paths);
  }

  /** Asks for a plan, and once more if it names files that are not there. */
  async draft(input: string[]): Promise<PlanAnswer> {
    const first = await this.#ask(input);
    const files = first.work_packages.flatMap((pack) => pack.files);
    const created = new Set(files.filter(({ is_new }) => is_new).map(({ path }) => path));
    const checked = await Promise.all(files.map(({ path }) => this.paths.check(path, { isNew: created.has(path) })));
    const problems = checked.filter(({ problem }) => problem).map(describeProblem);
    if (problems.length === 0) return first;
    return this.#ask([delimit('path_check', [...new Set(problems)].join('\n')), correctPaths.trim()]);
  }

  async review(plan: Plan): Promise<{ score: number; gaps: string[] }> {
    const { editor, models } = this.job;
    const spec = { pass: 'plan-review', tier: models.setup.tiers.finder, schema: planVerdict };
    return (await editor.claude()).ask(
      { ...spec, instructions: reviewInstructions.trim(), tools: await readingTools(editor) },
      [...this.data, delimit('plan', plan.text), reviewTask.trim()],
    );
  }

  async close(): Promise<void> {
    await this.#session?.close();
  }

  async #ask(input: string[]): Promise<PlanAnswer> {
    const { editor, tiers, services } = this.job;
    const opening = this.#session ? [] : this.data;
    const spec = { pass: 'plan', tier: tiers.plan, instructions: instructions.trim(), schema: planAnswer };
    this.#session ??= (await editor.claude()).open({ ...spec, tools: await readingTools(editor) });
    return redactDeep(await this.#session.ask([...opening, ...input]), services.secrets.maskOwn);
  }
}
