import { UserError } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import { canPrompt, confirm } from '../../terminal/confirm.ts';
import type { Runtime } from '../services.ts';
import { renderDiff } from './diff.ts';
import type { PageEdit } from './edit.ts';
import type { EditPlan } from './plan.ts';

export interface Consent {
  yes: boolean;
  /** False never prompts, even on a terminal. */
  interactive: boolean;
}

/** Leave to make exactly these edits. Only its type is exported, so only this module can make one. */
class Grant {
  readonly #edits: PageEdit[];

  constructor(edits: PageEdit[]) {
    this.#edits = edits;
  }

  get edits(): PageEdit[] {
    return this.#edits;
  }
}

export type { Grant };

/** Fails at once when nobody could agree to a write. */
export function requireConsent({ streams }: Runtime, { yes, interactive }: Consent): void {
  if (yes || (interactive && canPrompt(streams))) return;
  const cause = interactive ? 'there is no terminal to ask on' : 'this command never asks';
  throw new UserError(`Changing the wiki needs confirmation, and ${cause}. Pass --yes.`);
}

/** Shows the changes and asks. Undefined is a no. */
export async function requestGrant(
  runtime: Runtime,
  label: string,
  changes: EditPlan['changes'],
  consent: Consent,
): Promise<Grant | undefined> {
  requireConsent(runtime, consent);
  runtime.progress.stop();
  runtime.log.info(renderDiff(changes));
  const edits = changes.map(({ edit }) => edit);
  const pages = plural(edits.length, 'page');
  const onlyDeletes = edits.every(({ content }) => content === undefined);
  const question = onlyDeletes ? `Delete ${pages} from ${label}?` : `Write ${pages} to ${label}?`;
  return consent.yes || (await confirm(runtime.streams, question, runtime.signal)) ? new Grant(edits) : undefined;
}
