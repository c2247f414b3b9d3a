import { UserError } from '../../core/errors.ts';
import { itemName } from '../../core/references.ts';
import { oneLine, plural, stripControl } from '../../core/text.ts';
import { ChecksReader } from '../../github/checks.ts';
import type { PullRequest } from '../../github/pulls.ts';
import { editingInstructions } from '../../pipeline/change/briefing.ts';
import { printablePrompt, readPullHistory } from '../../pipeline/change/pull-history.ts';
import { type Check, checksOf, inState } from '../../pipeline/ci/checks.ts';
import { gatherEvidence } from '../../pipeline/ci/evidence.ts';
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
  const { pull } = target;
  const { headSha: head, repo } = pull;
  const failed = inState(await currentChecks(services, pull), 'failed');
  if (failed.length === 0) throw new UserError(`No check of ${itemName(pull)} has failed, so there is no prompt.`);
  const evidence = await gatherEvidence(services, repo, failed);
  const history = await readPullHistory(services, pull);
  const earlier = (await Journal.read(services, pull, { posts: false })).delivered.map(({ summary }) => summary);
  const { input, focus } = await repairPrompt(
    { pull, git: history.git, head, base: history.tip, evidence, earlier },
    options,
  );
  show(
    services,
    await printablePrompt(services, target, history, options, { instructions: editingInstructions({}), focus, input }),
  );
}

async function currentChecks(services: Services, pull: PullRequest): Promise<Check[]> {
  return checksOf(await new ChecksReader(await services.github(), pull).checks(pull.headSha));
}

function show({ print }: Services, text: string): void {
  print(`${stripControl(text)}\n`);
}
