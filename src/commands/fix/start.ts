import type { ProjectOptions } from '../../claude/sandbox/sandbox.ts';
import { UserError } from '../../core/errors.ts';
import { itemName, repoName } from '../../core/references.ts';
import { oneLine } from '../../core/text.ts';
import { type ModelOptions, resolveModels } from '../../pipeline/models.ts';
import type { Services } from '../../pipeline/services.ts';
import { EditablePull } from '../../pipeline/subject/editable-pull.ts';
import { pullRequestRef } from '../../pipeline/subject/pull-request.ts';
import type { LocalOptions } from '../../pipeline/subject/repository.ts';
import type { Workspace } from '../../pipeline/workspace.ts';
import type { FixOptions } from './options.ts';
import { barePrompt } from './prompt.ts';

interface CommandOptions extends FixOptions, ModelOptions, ProjectOptions, LocalOptions {
  dryRun: boolean;
  printPrompt: boolean;
  note: string;
}

export async function runFix(
  services: Services,
  written: string | undefined,
  { local, printBarePrompt }: { local: boolean; printBarePrompt: boolean },
  readOptions: (workspace?: Workspace) => Promise<CommandOptions>,
): Promise<void> {
  const ref = await pullRequestRef(services, written, local);
  if (printBarePrompt) {
    const url = `${services.host.serverUrl}/${repoName(ref.repo)}/pull/${ref.number}`;
    return services.print(`${barePrompt(url, await readOptions())}\n`);
  }
  const target = await EditablePull.read(services, ref, local);
  const options = await readOptions(target.workspace);
  if (options.dryRun) return (await import('./preview.ts')).printChecks(services, target.pull);
  if (options.printPrompt) return (await import('./preview.ts')).printPrompt(services, target, options);

  await target.confirmLocal(options);
  const models = await resolveModels(services, options, 'never');
  const { openEditors } = await import('../../pipeline/change/editor.ts');
  const editors = await openEditors(services, options, models);
  const { repairUntilGreen } = await import('./run.ts');
  const result = await target.alone({ answers: Boolean(options.note) }, () =>
    repairUntilGreen(services, { editors, models }, target, options),
  );
  if (result.state !== 'green') throw new UserError(result.reason);
  services.print(`The checks of ${itemName(target.pull)} pass at ${result.sha.slice(0, 7)}.\n`);
  for (const { path, what } of result.guarded) services.log.warn(oneLine(`Check a repair by hand: ${path} ${what}.`));
}
