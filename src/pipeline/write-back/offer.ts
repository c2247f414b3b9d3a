import { messageOf, UserError } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import type { WikiTarget } from '../context/wiki.ts';
import type { Services } from '../services.ts';
import { changeWiki, commitMessage } from './change.ts';
import type { PageEdit } from './edit.ts';
import type { Consent } from './gate.ts';
import { announceKept, type Offer, storeProposals } from './keep.ts';
import type { KeptProposal } from './kept-schema.ts';
import { dropProposals } from './store.ts';

export interface OfferOptions extends Consent {
  captureWiki: boolean;
}

/** Keeps a run's proposals, and with `captureWiki` pushes them. Failure is a warning, and they stay kept. */
export async function offerProposals(services: Services, offer: Offer, options: OfferOptions): Promise<void> {
  const { accepted, saved } = await storeProposals(services, offer);
  let pushed: KeptProposal[] = [];
  try {
    if (options.captureWiki && accepted.length > 0) {
      ({ pushed } = await pushProposals(services, offer.wiki, accepted, options));
    }
  } catch (error) {
    services.signal.throwIfAborted();
    services.log.warn(`The proposals were not pushed. ${messageOf(error)}`);
  }
  announceKept(
    services,
    saved.filter((proposal) => !pushed.includes(proposal)),
  );
}

/** Takes proposals for one wiki through the gate, and drops those that it then holds. */
export async function pushProposals(
  services: Services,
  wiki: WikiTarget,
  proposals: KeptProposal[],
  consent: Consent,
): Promise<{ pushed: KeptProposal[]; skipped: number }> {
  refuseReviewProposals(proposals, consent);
  const byEdit = new Map<PageEdit, KeptProposal>(
    proposals.map((kept) => [{ path: kept.path, content: kept.body, base: kept.base }, kept]),
  );
  const proposalsOf = (edits: PageEdit[]): KeptProposal[] => edits.flatMap((edit) => byEdit.get(edit) ?? []);
  const describe = (edits: PageEdit[]): string => {
    const sources = new Set(proposalsOf(edits).map(({ source }) => source));
    return commitMessage(`Capture ${plural(edits.length, 'page')}`, [...sources].join(', '), edits);
  };
  const { settled, skipped } = await changeWiki(services, { wiki, edits: [...byEdit.keys()], describe }, consent);
  const pushed = proposalsOf(settled);
  await dropProposals(services, pushed).catch((error: unknown) =>
    services.log.warn(`The pushed proposals could not be dropped: ${messageOf(error)}`),
  );
  return { pushed, skipped: skipped.length };
}

/** Only a person who is shown the diff and asked may push what a review proposed. */
export function refuseReviewProposals(proposals: KeptProposal[], { yes }: Pick<Consent, 'yes'>): void {
  const untrusted = proposals.find(({ command }) => command === 'review');
  if (!untrusted || !yes) return;
  throw new UserError(
    `Proposal ${untrusted.id} comes from a review, which reads a pull request's untrusted text, so --yes cannot push it. Push it on a terminal, and read the diff.`,
  );
}
