// What a command can know of a pull request's branch before it pays for a checkout.
import { UserError } from '../../core/errors.ts';
import { itemName, repoName } from '../../core/references.ts';
import { paragraphs } from '../../core/template.ts';
import type { Git } from '../../git/git.ts';
import { Tree } from '../../git/tree.ts';
import type { PullRequest } from '../../github/pulls.ts';
import { loadKnowledge } from '../context/load.ts';
import type { KnowledgeOptions } from '../context/resolve.ts';
import type { Services } from '../services.ts';
import type { EditablePull } from '../subject/editable-pull.ts';
import { type Focus, knowledgeBlock, noteBlock } from './briefing.ts';
import { resolveEditingKnowledge } from './knowledge.ts';

export interface PullHistory {
  /** Has the head and the tip. */
  git: Git;
  tip: string;
  /** The last commit that the head shares with the tip. */
  fork: string;
}

/** Fetches the pull request's head and the tip of a branch of its repository. */
export async function readPullHistory(
  services: Services,
  pull: PullRequest,
  branch = pull.baseBranch,
): Promise<PullHistory> {
  const name = repoName(pull.repo);
  services.progress.stage(`Fetching ${branch} of ${name}`);
  const clone = await services.githubClone(name);
  const tip = await clone.branchTip(branch);
  if (!tip) throw new UserError(`${name} has no branch ${branch}. Name one that it has.`);
  await clone.fetch([pull.headSha, tip]);
  const fork = await clone.git.optional(['merge-base', tip, pull.headSha]);
  if (!fork) throw new UserError(`${itemName(pull)} has no commit in common with ${branch}.`);
  return { git: clone.git, tip, fork };
}

/** What `--print-prompt` shows. It loads no wiki. */
export async function printablePrompt(
  services: Services,
  { pull, workspace }: EditablePull,
  { git, tip }: PullHistory,
  options: KnowledgeOptions & { note?: string },
  { instructions, focus, input }: { instructions: string; focus: Focus; input: string[] },
): Promise<string> {
  const sources = await resolveEditingKnowledge(services, workspace, { ...options, noWiki: true }, pull.repo);
  const rules = new Tree(git, tip);
  const knowledge = await loadKnowledge(sources, { rules, changedPaths: focus.paths }, services.log);
  return paragraphs(
    instructions,
    await knowledgeBlock(rules, knowledge, focus, services.log),
    noteBlock(options.note),
    ...input,
  );
}
