import type { ProjectOptions } from '../../claude/sandbox/sandbox.ts';
import { UserError } from '../../core/errors.ts';
import { openEditors } from '../../pipeline/change/editor.ts';
import { type ModelOptions, resolveModels } from '../../pipeline/models.ts';
import type { Services } from '../../pipeline/services.ts';
import { issueRef } from '../../pipeline/subject/issue.ts';
import { readTask } from './assignment.ts';
import type { ImplementOptions } from './options.ts';
import { type PreviewOptions, preview } from './preview.ts';
import { implement } from './run.ts';

type CommandOptions = ImplementOptions & ModelOptions & ProjectOptions & PreviewOptions & { task: string | undefined };

export async function runImplement(
  services: Services,
  written: string | undefined,
  given: CommandOptions,
): Promise<void> {
  const { task, local = false } = given;
  const assignment =
    task === undefined ? await issueRef(services, written, local) : await readTask(services, written, { task, local });
  // A task has no issue to comment on.
  const options = task === undefined ? given : { ...given, noPlanComment: true, noReportComment: true };
  if (options.dryRun || options.printPrompt || options.printBarePrompt || options.printPlanPrompt) {
    return services.print(`${await preview(services, assignment, options)}\n`);
  }
  const models = await resolveModels(services, options, 'never');
  // The note reaches every stage with the issue, not the editing sessions alone.
  const editors = await openEditors(services, { ...options, note: '' }, models);
  const result = await implement(services, { editors, models }, assignment, options);
  if ('reason' in result) throw new UserError(result.reason);
  if (result.state === 'no-changes')
    services.print(`Nothing was changed${task !== undefined && local ? '' : ', so no pull request was opened'}.\n`);
}
