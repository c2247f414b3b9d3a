// Looks for what git cannot see: commits that apply cleanly, and no longer fit the base.
import * as z from 'zod';
import { section } from '../../claude/prompt.ts';
import { delimit, paragraphs } from '../../core/template.ts';
import type { Git } from '../../git/git.ts';
import { autosquash } from '../../git/work/commit.ts';
import type { Commit } from '../../git/work/worktree.ts';
import { EDIT_ANSWER, isDone } from '../../pipeline/change/answer.ts';
import { knowledgeBlock } from '../../pipeline/change/briefing.ts';
import type { Editor } from '../../pipeline/change/editor.ts';
import { edit } from '../../pipeline/change/session.ts';
import { readingTools } from '../../pipeline/change/tools.ts';
import { focusOf, listCommits, patchOf, showCommitTool, situation } from './briefing.ts';
import type { Plan } from './plan.ts';
import analysisPrompt from './prompts/analysis.md';
import { adjustmentSchema, type RebasedCommit } from './schema.ts';

const adjustInstructions = section(analysisPrompt, 'adjust');
const adjustTask = section(analysisPrompt, 'adjust-task');
const instructions = section(analysisPrompt, 'instructions');
const task = section(analysisPrompt, 'task');

const ANSWER = z.object({
  commits: z.array(z.object({ commit: z.string(), adjustments: z.array(adjustmentSchema) })),
  summary: z.string(),
});

export function unanalyzed({ id, subject }: Commit): RebasedCommit {
  return { sha: id, subject, analyzed: false, adjustments: [] };
}

/** `range` is where the commits begin and end. */
export async function analysisInput(git: Git, plan: Plan, commits: Commit[], range: string[]): Promise<string[]> {
  return [
    situation(plan),
    delimit('upstream_changes', await patchOf(git, ['diff', plan.base.fork, plan.target.tip])),
    delimit('branch_commits', listCommits(commits, Infinity)),
    delimit('branch_changes', await patchOf(git, ['diff', ...range])),
    task,
  ].filter(Boolean);
}

export async function analyze(editor: Editor, plan: Plan): Promise<{ commits: RebasedCommit[]; summary: string }> {
  const { work, rules, knowledge, services, tier } = editor;
  services.progress.stage(`Checking the commits against ${plan.onto}`);
  const commits = await work.commits();
  const tools = [...(await readingTools(editor)), showCommitTool(work.objects)];
  const input = [
    await knowledgeBlock(rules, knowledge, focusOf(plan), services.log),
    ...(await analysisInput(work.objects, plan, commits, [work.base, 'HEAD'])),
  ];
  const spec = { pass: 'analysis', tier, instructions: instructions, tools, schema: ANSWER };
  const answer = await (await editor.claude()).ask(spec, input.filter(Boolean));
  const isAbout = (id: string, written: string): boolean => written.length >= 7 && id.startsWith(written.trim());
  // A problem that is pinned on no commit of the branch is still a problem of its last state.
  const stray = answer.commits.filter(({ commit }) => !commits.some(({ id }) => isAbout(id, commit)));
  return {
    summary: answer.summary,
    commits: commits.map((commit, index) => {
      const own = answer.commits.filter((entry) => isAbout(commit.id, entry.commit));
      const entries = index === commits.length - 1 ? [...own, ...stray] : own;
      return {
        ...unanalyzed(commit),
        analyzed: own.length > 0,
        adjustments: entries.flatMap((entry) => entry.adjustments),
      };
    }),
  };
}

/** Folds each change into the commit that needs it. A session that does not finish leaves nothing behind. */
export async function applyAdjustments(
  editor: Editor,
  plan: Plan,
  commits: RebasedCommit[],
): Promise<{ done: boolean; text: string }> {
  const { work, services, tier } = editor;
  services.progress.stage('Applying the adjustments');
  const wanted = commits.filter(({ adjustments }) => adjustments.length > 0);
  const list = wanted.map(({ sha, subject, adjustments }) => ({ commit: sha, subject, adjustments }));
  const spec = { pass: 'adjust', tier, schema: EDIT_ANSWER, focus: focusOf(plan), fixups: true };
  const { answer } = await edit(editor, { ...spec, instructions: adjustInstructions }, [
    situation(plan),
    delimit('adjustments', JSON.stringify(list, undefined, 2)),
    adjustTask,
  ]);
  if (isDone(answer)) await autosquash(work);
  return { done: isDone(answer), text: paragraphs(answer.summary, ...answer.concerns) };
}
