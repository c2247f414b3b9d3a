// The one module that writes to a wiki.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, UserError } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import type { Clone } from '../../git/clone.ts';
import { commitFiles } from '../../git/commit.ts';
import { PushError, pushCommit } from '../../git/push.ts';
import { replaceFile } from '../../system/write-file.ts';
import { fetchHead, type WikiCopy, type WikiHead } from './copy.ts';
import type { PageEdit } from './edit.ts';
import type { Grant } from './gate.ts';
import { type EditPlan, planEdits, type WikiState } from './plan.ts';

/** A lost race means that another writer finished, so this many writers at once all get through. */
const MAX_ATTEMPTS = 20;
/** Failures that no other writer explains. */
const MAX_FAILURES = 3;

/** Its `changes` were made. */
export interface Written extends EditPlan {
  commit?: string;
}

/** The commit message for the edits that apply. */
export type Describe = (edits: PageEdit[]) => string;

/** Every edit is judged again here, since the wiki may have moved while the question was open. */
export function writeWiki(grant: Grant, copy: WikiCopy, describe: Describe, signal: AbortSignal): Promise<Written> {
  return 'clone' in copy
    ? pushEdits(grant.edits, copy.clone, describe, signal)
    : saveEdits(grant.edits, copy.directory, copy.state);
}

async function pushEdits(edits: PageEdit[], clone: Clone, describe: Describe, signal: AbortSignal): Promise<Written> {
  let head = await fetchHead(clone);
  for (let attempt = 1, failures = 0; ; attempt++) {
    const plan = await planEdits(head, edits);
    const files = plan.changes.map(({ edit }) => edit);
    if (files.length === 0) return plan;
    const commit = await commitFiles(clone.git, { parent: head.tip, message: describe(files), files });
    try {
      await pushCommit(clone, commit, head.branch);
      return { ...plan, commit };
    } catch (error) {
      if (!(error instanceof PushError)) throw error;
      await sleep(Math.random() * Math.min(2000, 100 * 2 ** attempt), undefined, { signal });
      const { tip } = head;
      head = await headAfter(error, clone);
      if (await contains(clone, head, commit)) return { ...plan, commit };
      if (head.tip === tip) failures++;
      if (failures === MAX_FAILURES || attempt === MAX_ATTEMPTS) throw error;
    }
  }
}

function headAfter(failure: PushError, clone: Clone): Promise<WikiHead> {
  return fetchHead(clone).catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(`${failure.message}. It may have arrived all the same, and trying again is safe.`);
  });
}

async function contains({ git }: Clone, { tip }: WikiHead, commit: string): Promise<boolean> {
  return tip !== undefined && (await git.optional(['merge-base', '--is-ancestor', commit, tip])) !== undefined;
}

/** Only the files change: committing them is left to the directory's owner. */
async function saveEdits(edits: PageEdit[], directory: string, state: WikiState): Promise<Written> {
  const plan = await planEdits(state, edits);
  for (const [saved, { edit }] of plan.changes.entries()) {
    const file = join(directory, edit.path);
    await (edit.content === undefined ? rm(file) : replaceFile(file, edit.content)).catch((error: unknown) => {
      const progress = `${saved} of ${plural(plan.changes.length, 'change')} had been made`;
      throw new UserError(`${file} could not be changed (${messageOf(error)}), and is as it was. ${progress}.`);
    });
  }
  return plan;
}
