import { section } from '../../claude/prompt.ts';
import { quotePath } from '../../core/patch.ts';
import { itemName } from '../../core/references.ts';
import { delimit, paragraphs } from '../../core/template.ts';
import { plural } from '../../core/text.ts';
import { editingInstructions, noteBlock } from '../../pipeline/change/briefing.ts';
import { printablePrompt } from '../../pipeline/change/pull-history.ts';
import type { Services } from '../../pipeline/services.ts';
import type { EditablePull } from '../../pipeline/subject/editable-pull.ts';
import { analysisInput } from './analysis.ts';
import { focusOf, listCommits, situation } from './briefing.ts';
import type { RebaseOptions } from './job.ts';
import type { Plan } from './plan.ts';
import analysisPrompt from './prompts/analysis.md';
import conflictPrompt from './prompts/conflict.md';

const analysisInstructions = section(analysisPrompt, 'instructions');
const bare = section(conflictPrompt, 'bare');
const conflictInstructions = section(conflictPrompt, 'instructions');
const conflictTask = section(conflictPrompt, 'task');

export async function preview(
  services: Services,
  editable: EditablePull,
  plan: Plan,
  options: RebaseOptions,
): Promise<string> {
  const { pull, base, target, commits } = plan;
  if (options.dryRun) return dryRun(plan, options);
  if (options.printBarePrompt) {
    const command = delimit('command', `git rebase --onto ${target.tip} ${base.tip}`);
    return paragraphs(
      bare,
      command,
      situation(plan),
      delimit('branch_commits', listCommits(commits)),
      noteBlock(options.note),
    );
  }
  const print = (instructions: string, input: string[]): Promise<string> =>
    printablePrompt(services, editable, target, options, { instructions, focus: focusOf(plan), input });
  const resolving = editingInstructions({ commits: false, own: conflictInstructions });
  const prompts = [
    '=== resolve (for each commit that conflicts, with that commit and its files)',
    await print(resolving, [situation(plan), conflictTask]),
  ];
  if (options.noAnalysis) return paragraphs(...prompts);
  const input = await analysisInput(target.git, plan, commits, [base.fork, pull.headSha]);
  const heading = '=== analysis (shown with the commits as they are before the rebase)';
  return paragraphs(...prompts, heading, await print(analysisInstructions, input));
}

function dryRun({ pull, onto, commits, gained, sharedPaths, notices }: Plan, { push, local }: RebaseOptions): string {
  const places = [push && `pushed to ${pull.headBranch}`, local && 'put on your local branch'].filter(Boolean);
  return paragraphs(
    `Would rebase ${plural(commits.length, 'commit')} of ${itemName(pull)} onto ${onto}, which has gained ${gained.length}:`,
    listCommits(commits),
    sharedPaths.length > 0
      ? `Changed on both sides, so they may conflict:\n${sharedPaths.map((path) => `- ${quotePath(path)}`).join('\n')}`
      : 'No file is changed on both sides.',
    ...notices,
    `The result would be ${places.join(' and ') || 'saved as a git bundle, and not pushed'}.`,
  );
}
