import { UserError } from '../../core/errors.ts';
import { itemName, repoName } from '../../core/references.ts';
import { paragraphs } from '../../core/template.ts';
import { defuseCommands, oneLine, plural, stripControl } from '../../core/text.ts';
import { Tree } from '../../git/tree.ts';
import { ChecksReader } from '../../github/checks.ts';
import type { PullRequest } from '../../github/pulls.ts';
import { editingInstructions, knowledgeBlock } from '../../pipeline/change/briefing.ts';
import { resolveEditingKnowledge } from '../../pipeline/change/knowledge.ts';
import { type Check, checksOf, inState } from '../../pipeline/ci/checks.ts';
import { gatherEvidence } from '../../pipeline/ci/evidence.ts';
import { loadKnowledge } from '../../pipeline/context/load.ts';
import type { Services } from '../../pipeline/services.ts';
import type { EditablePull } from '../../pipeline/subject/editable-pull.ts';
import { Journal } from './journal.ts';
import type { FixOptions } from './options.ts';
import { repairPrompt } from './prompt.ts';

/** The checks as they stand, without waiting. */
export async function printChecks(services: Services, pull: PullRequest): Promise<void> {
  const checks = await currentChecks(services, pull);
  const open = checks.filter(({ state }) => state !== 'passed' && state !== 'skipped');
  const counts = `${plural(checks.length, 'check')}, ${inState(checks, 'failed').length} to repair`;
  const lines = open.map(({ name, result, url }) => oneLine(`- ${name} (${result}) ${url ?? ''}`));
  show(services, [`${itemName(pull)} at ${pull.headSha.slice(0, 7)}: ${counts}`, ...lines].join('\n'));
}

export async function printPrompt(services: Services, target: EditablePull, options: FixOptions): Promise<void> {
  const { pull, workspace } = target;
  const { headSha: head, repo } = pull;
  const failed = inState(await currentChecks(services, pull), 'failed');
  if (failed.length === 0) throw new UserError(`No check of ${itemName(pull)} has failed, so there is no prompt.`);
  const evidence = await gatherEvidence(services, repo, failed);
  const clone = await services.githubClone(repoName(repo));
  const base = (await clone.branchTip(pull.baseBranch)) ?? pull.recordedBaseSha;
  await clone.fetch([head, base]);
  const earlier = (await Journal.read(services, pull, { posts: false })).delivered.map(({ summary }) => summary);
  const { input, focus } = await repairPrompt({ pull, git: clone.git, head, base, evidence, earlier }, options);
  const rules = new Tree(clone.git, base);
  const sources = await resolveEditingKnowledge(services, workspace, { ...options, noWiki: true }, repo);
  const knowledge = await loadKnowledge(sources, { rules, changedPaths: focus.paths }, services.log);
  show(
    services,
    paragraphs(editingInstructions({}), await knowledgeBlock(rules, knowledge, focus, services.log), ...input),
  );
}

async function currentChecks(services: Services, pull: PullRequest): Promise<Check[]> {
  return checksOf(await new ChecksReader(await services.github(), pull).checks(pull.headSha));
}

function show({ print, secrets }: Services, text: string): void {
  print(`${defuseCommands(secrets.redact(stripControl(text)))}\n`);
}
