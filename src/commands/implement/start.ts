import type { ProjectOptions } from '../../claude/sandbox/sandbox.ts';
import { UserError } from '../../core/errors.ts';
import { openEditors } from '../../pipeline/change/editor.ts';
import { type ModelOptions, resolveModels } from '../../pipeline/models.ts';
import type { Services } from '../../pipeline/services.ts';
import { issueRef } from '../../pipeline/subject/issue.ts';
import type { ImplementOptions } from './options.ts';
import { type PreviewOptions, preview } from './preview.ts';
import { implementIssue } from './run.ts';

type CommandOptions = ImplementOptions & ModelOptions & ProjectOptions & PreviewOptions;

export async function runImplement(
  services: Services,
  written: string | undefined,
  options: CommandOptions,
): Promise<void> {
  const ref = await issueRef(services, written, options.local === true);
  if (options.dryRun || options.printPrompt || options.printBarePrompt || options.printPlanPrompt) {
    return services.print(`${await preview(services, ref, options)}\n`);
  }
  const models = await resolveModels(services, options, 'never');
  const editors = await openEditors(services, options, models);
  const result = await implementIssue(services, { editors, models }, ref, options);
  if ('reason' in result) throw new UserError(result.reason);
  if (result.state === 'no-changes') services.print('Nothing was changed, so no pull request was opened.\n');
}
