// The modes that print and exit. They read the issue, and clone nothing.
import { type Effort, modelId, type Tier } from '../../claude/models.ts';
import { type ItemRef, itemName } from '../../core/references.ts';
import { fill, paragraphs } from '../../core/template.ts';
import { defuseCommands, oneLine, stripControl } from '../../core/text.ts';
import { editingInstructions } from '../../pipeline/change/briefing.ts';
import type { Services } from '../../pipeline/services.ts';
import { briefing } from './briefing.ts';
import { type Discussion, hasCriteria, readDiscussion } from './discussion.ts';
import type { ImplementOptions } from './options.ts';
import { postedPlan } from './plan-comment.ts';
import { tiersOf } from './preflight.ts';
import bare from './prompts/bare.md';
import implementTask from './prompts/implement.md';
import planInstructions from './prompts/plan.md';
import planTask from './prompts/plan-task.md';
import { branchName } from './site.ts';
import { type Plan, stagesOf } from './state.ts';

export interface PreviewOptions extends ImplementOptions {
  dryRun: boolean;
  printPrompt: boolean;
  printBarePrompt: boolean;
  printPlanPrompt: boolean;
  claudeModel: string;
  claudeEffort: Effort;
}

export async function preview(services: Services, ref: ItemRef, options: PreviewOptions): Promise<string> {
  const discussion = await readDiscussion(services, ref);
  const plan = options.noPlan || options.noPlanReuse ? undefined : postedPlan(discussion);
  if (options.printPrompt || options.printPlanPrompt) {
    services.log.info("A real run adds the repository's guidance, patterns and memory, which are not loaded here.");
  }
  const text = (options.dryRun ? dryRun : prompt)(discussion, plan, options);
  return defuseCommands(stripControl(services.secrets.redact(text)));
}

function prompt(discussion: Discussion, plan: Plan | undefined, options: PreviewOptions): string {
  const { issue } = discussion;
  if (options.printPlanPrompt) return paragraphs(planInstructions.trim(), discussion.prompt, planTask.trim());
  const data = briefing(discussion, plan, []);
  if (options.printPrompt) return paragraphs(editingInstructions({}), ...data, implementTask.trim());
  const values = { issue: itemName(issue.ref), number: `${issue.ref.number}`, branch: branchName(issue) };
  return paragraphs(...data, fill(bare, values));
}

function dryRun({ issue }: Discussion, plan: Plan | undefined, options: PreviewOptions): string {
  const tiers = tiersOf(options, { model: modelId(options.claudeModel), effort: options.claudeEffort });
  const named = ({ model, effort }: Tier): string => `${model} (${effort})`;
  const planning = plan ? 'reuse the posted plan' : `make one with ${named(tiers.plan)}`;
  const hasWiki = (options.wiki || options.wikiRepo !== undefined) && !options.noWiki;
  return [
    `Issue: ${itemName(issue.ref)} ${oneLine(issue.title)} (${issue.state})`,
    `Acceptance criteria: ${hasCriteria(issue) ? 'found' : 'missing'}`,
    `Branch: ${branchName(issue)}, unless the issue has one already`,
    `Plan: ${options.noPlan ? 'none' : planning}`,
    ...(plan?.commands.map((command) => `Verification command: ${oneLine(command)}`) ?? []),
    `Code: ${named(tiers.code)}${tiers.worker ? `, delegating to ${named(tiers.worker)}` : ''}`,
    `Stages: ${stagesOf(options, hasWiki).join(', ')}, draft pull request`,
  ].join('\n');
}
