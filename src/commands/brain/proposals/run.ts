import { UserError } from '../../../core/errors.ts';
import { groupBy } from '../../../core/group.ts';
import { keyOf } from '../../../core/hash.ts';
import { plural, renderJson } from '../../../core/text.ts';
import type { Services } from '../../../pipeline/services.ts';
import { requireConsent } from '../../../pipeline/write-back/gate.ts';
import type { KeptProposal } from '../../../pipeline/write-back/kept-schema.ts';
import { pushProposals, refuseReviewProposals } from '../../../pipeline/write-back/offer.ts';
import { dropProposals } from '../../../pipeline/write-back/store.ts';
import { renderKept, renderList, wikiLabel } from './render.ts';
import { readProposals, type Selection, selectProposals } from './select.ts';

const NONE = 'No proposals are kept.';

export async function listProposals(
  services: Services,
  { repo, json }: { repo: string | undefined; json: boolean },
): Promise<void> {
  const proposals = await readProposals(services, repo);
  if (json) services.print(renderJson({ proposals }));
  else if (proposals.length > 0) services.print(renderList(proposals));
  else services.log.info(NONE);
}

export async function showProposals(services: Services, ids: string[], selection: Selection): Promise<void> {
  const proposals = await selectProposals(services, ids, selection);
  if (proposals.length > 0) services.print(proposals.map(renderKept).join('\n'));
  else services.log.info(NONE);
}

export async function dropKeptProposals(services: Services, ids: string[], selection: Selection): Promise<void> {
  const proposals = await selectProposals(services, ids, selection);
  await dropProposals(services, proposals);
  services.log.info(`Dropped ${plural(proposals.length, 'proposal')}.`);
}

/** 1 when a page was skipped or a wiki could not be written. One wiki's failure does not hold up the others. */
export async function pushKeptProposals(
  services: Services,
  ids: string[],
  options: Selection & { yes: boolean },
): Promise<number> {
  const selected = await selectProposals(services, ids, options);
  const proposals = options.all && options.yes ? selected.filter(({ command }) => command !== 'review') : selected;
  refuseReviewProposals(proposals, options);
  if (proposals.length < selected.length) {
    services.log.info(`Left out ${plural(selected.length - proposals.length, 'proposal')} from reviews.`);
  }
  if (proposals.length === 0) {
    services.log.info('There is nothing to push.');
    return 0;
  }
  requireConsent(services, { yes: options.yes, interactive: true });
  let code = 0;
  for (const group of groupBy(proposals, ({ wiki }) => keyOf(wiki)).values()) {
    if (!(await pushToWiki(services, group, options.yes))) code = 1;
  }
  return code;
}

async function pushToWiki(services: Services, proposals: KeptProposal[], yes: boolean): Promise<boolean> {
  const [{ wiki: address }] = proposals as [KeptProposal];
  try {
    const wiki = { label: wikiLabel(address), address };
    const { skipped } = await pushProposals(services, wiki, proposals, { yes, interactive: true });
    if (skipped > 0) services.log.info('Skipped proposals stay until you drop them.');
    return skipped === 0;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    services.log.error(error.message);
    return false;
  }
}
