// The modes that print and exit. They read the issue, and clone nothing.
import { type Effort, modelId, type Tier } from '../../claude/models.ts';
import { section } from '../../claude/prompt.ts';
import { itemName } from '../../core/references.ts';
import { fill, paragraphs } from '../../core/template.ts';
import { oneLine, stripControl } from '../../core/text.ts';
import { branchPrefix } from '../../pipeline/change/branch-name.ts';
import { editingInstructions } from '../../pipeline/change/briefing.ts';
import type { Services } from '../../pipeline/services.ts';
import type { Assignment } from './assignment.ts';
import { briefing, type Discussion, hasCriteria, promptOf, readDiscussion } from './discussion.ts';
import type { ImplementOptions } from './options.ts';
import { fingerprintOf, postedPlan } from './plan-comment.ts';
import { tiersOf } from './preflight.ts';
import editingPrompt from './prompts/editing.md';
import planPrompt from './prompts/plan.md';
import { branchName } from './situation.ts';
import { type Plan, stagesOf } from './state.ts';

const bare = section(editingPrompt, 'bare');
const implementTask = section(editingPrompt, 'implement');
const planInstructions = section(planPrompt, 'instructions');
const planTask = section(planPrompt, 'task');

export interface PreviewOptions extends ImplementOptions {
  dryRun: boolean;
  printPrompt: boolean;
  printBarePrompt: boolean;
  printPlanPrompt: boolean;
  claudeModel: string;
  claudeEffort: Effort;
}

export async function preview(services: Services, assignment: Assignment, options: PreviewOptions): Promise<string> {
  const discussion = await readDiscussion(services, assignment, options.note);
  const plan =
    options.noPlan || options.noPlanReuse || options.base
      ? undefined
      : postedPlan(discussion, fingerprintOf(discussion.request));
  if (options.printPrompt || options.printPlanPrompt) {
    services.log.info("A real run adds the repository's guidance, patterns and memory, which are not loaded here.");
  }
  const text = (options.dryRun ? dryRun : prompt)(discussion, plan, options);
  return stripControl(text);
}

function prompt(discussion: Discussion, plan: Plan | undefined, options: PreviewOptions): string {
  if (options.printPlanPrompt) return paragraphs(planInstructions, promptOf(discussion), planTask);
  const data = briefing(discussion, plan, []);
  if (options.printPrompt) return paragraphs(editingInstructions({}), ...data, implementTask);
  const values = {
    issue: discussion.label,
    closes: discussion.issue ? `says \`Closes #${discussion.issue.ref.number}\` and ` : '',
    branch: branchOf(discussion, options),
    base: options.base ?? 'the default branch',
  };
  return paragraphs(...data, fill(bare, values));
}

function branchOf({ slug, request }: Discussion, { base }: PreviewOptions): string {
  return branchName(branchPrefix(slug, base), request.title);
}

function dryRun(discussion: Discussion, plan: Plan | undefined, options: PreviewOptions): string {
  const { issue, request } = discussion;
  const tiers = tiersOf(options, { model: modelId(options.claudeModel), effort: options.claudeEffort });
  const named = ({ model, effort }: Tier): string => `${model} (${effort})`;
  const planning = plan ? 'reuse the posted plan' : `make one with ${named(tiers.plan)}`;
  const hasWiki = (options.wiki || options.wikiRepo !== undefined) && !options.noWiki;
  return [
    issue ? `Issue: ${itemName(issue.ref)} ${oneLine(issue.title)} (${issue.state})` : `Task: ${request.title}`,
    `Acceptance criteria: ${hasCriteria(request) ? 'found' : 'missing'}`,
    `Branch: ${branchOf(discussion, options)}, unless the issue has one already`,
    `Plan: ${options.noPlan ? 'none' : planning}`,
    ...(plan?.commands.map((command) => `Verification command: ${oneLine(command)}`) ?? []),
    `Code: ${named(tiers.code)}${tiers.worker ? `, delegating to ${named(tiers.worker)}` : ''}`,
    `Stages: ${stagesOf(options, hasWiki).join(', ')}, ${!issue && options.local ? 'local branch' : 'draft pull request'}`,
  ].join('\n');
}
