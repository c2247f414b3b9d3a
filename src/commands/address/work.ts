// The sessions of a run, and the pushes between them.
import { isOneSessionsFault, SessionError } from '../../claude/errors.ts';
import { UserError } from '../../core/errors.ts';
import { type Editor, openEditors } from '../../pipeline/change/editor.ts';
import { resolveEditingKnowledge } from '../../pipeline/change/knowledge.ts';
import { resolveModels } from '../../pipeline/models.ts';
import type { Services } from '../../pipeline/services.ts';
import type { EditablePull } from '../../pipeline/subject/editable-pull.ts';
import type { AddressOptions } from './options.ts';
import { marksInCommits } from './records.ts';
import { type Responder, respond } from './respond.ts';
import type { Result } from './result.ts';
import { placeOf, type Request } from './select.ts';
import { addressThread, combineCommits } from './session.ts';

export interface Worked {
  editor: Editor;
  model: string;
  results: Result[];
  /** Why the run ended before its last thread. */
  stopped?: UserError;
}

/** Each commit is pushed and answered before the next session starts, so that an interruption loses one at most. */
export async function workThrough(
  services: Services,
  editable: EditablePull,
  about: string,
  requests: Request[],
  options: AddressOptions,
): Promise<Worked> {
  const { pull, workspace } = editable;
  await editable.confirmLocal(options);
  await editable.requirePush();
  const models = await resolveModels(services, options, 'never');
  const editors = await openEditors(services, options, models);
  const knowledge = { ...options, brain: false, noBrain: true };
  const editor = await editable.open(editors, await resolveEditingKnowledge(services, workspace, knowledge, pull.repo));
  const tier = models.setup.tiers.main;
  const worked: Worked = { editor, model: tier.model, results: [] };
  const responder: Responder = { services, pull, options, model: tier.model };

  for (const batch of options.oneCommitPerThread ? requests.map((request) => [request]) : [requests]) {
    const from = await editor.work.head();
    const results: Result[] = [];
    for (const request of batch) {
      if (worked.stopped) break;
      services.progress.stage(`Addressing ${placeOf(request.thread)}`);
      try {
        results.push(await addressThread(editor, tier, about, request));
      } catch (error) {
        if (!(error instanceof SessionError)) throw error;
        await editor.work.discard();
        results.push({ request, outcome: 'failed', text: error.message, concerns: [] });
        if (!isOneSessionsFault(error)) worked.stopped = error;
      }
    }
    const refusal = await deliver(editable, editor, from, results);
    worked.stopped ??= refusal;
    if (!refusal) await editor.unfinished.delivered();
    for (const result of results) await respond(responder, result);
    worked.results.push(...results);
  }
  return worked;
}

/** Pushes, and gives each result the id that its commit has on GitHub. Returns why not, when it cannot. */
async function deliver(
  editable: EditablePull,
  editor: Editor,
  from: string,
  results: Result[],
): Promise<UserError | undefined> {
  const changed = results.filter(({ outcome }) => outcome === 'changed');
  if (changed.length === 0) return undefined;
  await combineCommits(editor, from, changed);
  try {
    await editable.publish(editor, { from });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    // An answer may speak of a change that has not arrived.
    for (const result of results.filter(({ outcome }) => outcome !== 'failed')) {
      Object.assign(result, { outcome: 'failed', text: error.message });
    }
    return error;
  }
  const marks = await marksInCommits(editor.work.objects, `${from}..HEAD`);
  for (const result of changed) {
    const { thread, last } = result.request;
    result.commit = marks.findLast((mark) => mark.thread === thread.id && mark.comment === last)?.commit;
    if (!result.commit) Object.assign(result, { outcome: 'answered', text: 'The branch has this change already.' });
  }
  return undefined;
}
