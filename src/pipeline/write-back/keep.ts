// `review` uses this module, so nothing here may lead to the writer.
import { messageOf } from '../../core/errors.ts';
import type { Capture, Proposal } from '../../core/report.ts';
import { oneLine, plural } from '../../core/text.ts';
import type { Wiki, WikiTarget } from '../context/wiki.ts';
import type { Runtime } from '../services.ts';
import { checkPage } from './check.ts';
import { pageHashes } from './edit.ts';
import type { KeptProposal } from './kept-schema.ts';
import { keptProposal, saveProposal } from './store.ts';

export interface Offer {
  capture: Capture;
  /** Such as `owner/repo#123`. */
  source: string;
  /** The wiki as the run read it, or the absent one. */
  wiki: Wiki | WikiTarget;
  command: KeptProposal['command'];
}

/** Keeps a run's proposals for `brain proposals`, and says so. Failure is only a warning. */
export async function keepProposals(runtime: Runtime, offer: Offer): Promise<void> {
  announceKept(runtime, (await storeProposals(runtime, offer)).saved);
}

/** `accepted` passed the checks, and `saved` are those of them that reached the disk. */
export async function storeProposals(
  runtime: Runtime,
  offer: Offer,
): Promise<{ accepted: KeptProposal[]; saved: KeptProposal[] }> {
  let accepted: KeptProposal[] = [];
  const saved: KeptProposal[] = [];
  try {
    accepted = await acceptedOf(runtime, offer);
    for (const proposal of accepted) {
      await saveProposal(runtime, proposal);
      saved.push(proposal);
    }
  } catch (error) {
    runtime.signal.throwIfAborted();
    runtime.log.warn(`The proposals could not be kept for later: ${messageOf(error)}`);
  }
  return { accepted, saved };
}

export function announceKept({ log }: Runtime, kept: KeptProposal[]): void {
  if (kept.length > 0)
    log.info(`Kept ${plural(kept.length, 'proposal')}: see \`planwerk-agent brain proposals list\`.`);
}

async function acceptedOf(runtime: Runtime, { capture, source, wiki, command }: Offer): Promise<KeptProposal[]> {
  const proposals: Proposal[] = [];
  for (const proposal of [...capture.patterns, ...capture.memory]) {
    if (await isAcceptable(runtime, proposal)) proposals.push(proposal);
  }
  const updates = proposals.filter(({ kind }) => kind === 'update').map(({ path }) => path);
  const bases = updates.length > 0 && 'files' in wiki ? await pageHashes(await wiki.files(), updates) : undefined;
  return proposals.map((proposal) => {
    const base = proposal.kind === 'update' ? bases?.get(proposal.path) : undefined;
    return keptProposal({ command, source, wiki: wiki.address, ...proposal, base });
  });
}

async function isAcceptable({ log, secrets }: Runtime, proposal: Proposal): Promise<boolean> {
  // Redacting exposes this run's own credentials to the check, whatever their shape.
  const reason = await checkPage({ ...proposal, body: secrets.redact(proposal.body) });
  if (reason) log.warn(oneLine(`Refused ${proposal.path} — ${reason}`));
  return !reason;
}
