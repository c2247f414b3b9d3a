import { UserError } from '../../core/errors.ts';
import { type ItemRef, itemName } from '../../core/references.ts';
import { requestsForChanges } from '../../github/objections.ts';
import { getPullRequest } from '../../github/pulls.ts';
import type { Services } from '../services.ts';
import { knownWriters } from './issue.ts';

/** A person's word stops the run. */
export class Objection extends UserError {}

/** Gives a check to make before each write to a pull request. A run that `answers` may pass the requests that stand. */
export async function watchForObjections(
  services: Services,
  pull: ItemRef,
  { answers }: { answers: boolean },
): Promise<() => Promise<void>> {
  const github = await services.github();
  const known = new Set(answers ? (await requestsForChanges(github, pull)).map(({ id }) => id) : []);
  return async () => {
    const [{ state }, requests] = await Promise.all([getPullRequest(github, pull), requestsForChanges(github, pull)]);
    if (state !== 'open') throw new Objection(`${itemName(pull)} was ${state} meanwhile, so the work stops.`);
    const isWriter = await knownWriters(services, pull);
    for (const { id, author, url } of requests) {
      if (!known.has(id) && (await isWriter(author)))
        throw new Objection(
          `Changes are requested by ${author}, so the work stops. Read ${url}, and run \`address\`, or say with --note how to go on.`,
        );
    }
  };
}
