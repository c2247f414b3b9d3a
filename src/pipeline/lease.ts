// Keeps two runs, on any machines, from one piece of work. The lease is a label that is put on nothing: GitHub creates
// one atomically, tells nobody, and asks only for the permission that commenting needs.
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, UserError } from '../core/errors.ts';
import type { RepoRef } from '../core/references.ts';
import { type ItemRef, itemName } from '../core/references.ts';
import { GitHubError } from '../github/errors.ts';
import { type Label, NamedLabel } from '../github/labels.ts';
import { processId, standingOf } from '../system/process-id.ts';
import { lastMoments } from '../system/time-limit.ts';
import type { Services } from './services.ts';

export interface Claim {
  repo: RepoRef;
  /** Ends the label's name, such as `issue-12`. */
  key: string;
  /** Follows "Another run is", such as `working on acme/shop#12`. */
  doing: string;
  /** For short work. Otherwise a holder that is alive is an error. */
  wait?: boolean;
}

export interface Lease {
  /** Throws if another run has taken over, as after this machine slept. */
  confirm(): Promise<void>;
}

export class LeaseHeld extends UserError {}

const TERM_MS = 120_000;
const RENEW_MS = 30_000;
const MAX_POLL_MS = 5000;
const MAX_FAILURES = 3;
const DESCRIPTION = /^v1: held by run (\S+) until (\S+)$/;

/** A token that may not write labels works without the lease. */
export async function withLease<T>(services: Services, claim: Claim, work: (lease: Lease) => Promise<T>): Promise<T> {
  const unleased = (): Promise<T> => work({ confirm: async () => {} });
  if (!(await services.token())) return unleased();
  const github = await services.github();
  const name = `planwerk-lease-${claim.key}`;
  const label = new NamedLabel(github, claim.repo, name);
  const held = await take(services, label, claim).catch((error: unknown) => {
    if (!(error instanceof GitHubError && (error.status === 403 || error.status === 404))) throw error;
    services.log.debug(`Other runs are not kept away. ${error.message}`);
  });
  if (!held) return unleased();
  let renewedAt = Date.now();
  const renew = async (): Promise<void> => {
    const now = await label.read();
    if (now?.node_id !== held.node_id)
      throw new LeaseHeld(`Another run has taken over ${claim.doing}, so this one stops.`);
    await label.describe(description());
    renewedAt = Date.now();
  };
  const timer = setInterval(
    () => renew().catch((error: unknown) => services.log.debug(messageOf(error))),
    RENEW_MS,
  ).unref();
  try {
    return await work({ confirm: async () => (Date.now() - renewedAt > 2 * RENEW_MS ? renew() : undefined) });
  } finally {
    clearInterval(timer);
    await new NamedLabel(github.until(lastMoments()), claim.repo, name)
      .remove(held)
      .catch((error: unknown) => services.log.debug(`The lease is left to expire. ${messageOf(error)}`));
  }
}

function description(): string {
  return `v1: held by run ${processId()} until ${new Date(Date.now() + TERM_MS).toISOString()}`;
}

async function take({ log, signal }: Services, label: NamedLabel, { doing, wait }: Claim): Promise<Label> {
  let watched: { label: Label; since: number } | undefined;
  for (let round = 0, failures = 0; ; round++) {
    // After a lost answer the label may be ours, which the read below shows.
    const created = await label.create(description()).catch((error: unknown) => {
      if (!(error instanceof GitHubError && error.outcomeUnknown) || ++failures === MAX_FAILURES) throw error;
    });
    const found = created ?? (await label.read());
    const [, holder = '', until = ''] = DESCRIPTION.exec(found?.description ?? '') ?? [];
    if (found && (created || holder === processId())) return found;
    if (found) {
      const isRenewed = watched !== undefined && watched.label.description !== found.description;
      // The holder's clock may be ahead of ours.
      const isSilent = watched !== undefined && !isRenewed && Date.now() - watched.since > TERM_MS;
      if (standingOf(holder) === 'ended' || !(Date.parse(until) > Date.now()) || isSilent) {
        await label.remove(found);
        continue;
      }
      if (!wait && (isRenewed || standingOf(holder) === 'running'))
        throw new LeaseHeld(`Another run is ${doing}. Run again when it has ended.`);
      if (!watched) log.info(`Another run is ${doing}, or was killed a moment ago. Waiting for it.`);
      if (!watched || isRenewed) watched = { label: found, since: Date.now() };
    }
    await sleep(Math.min(250 * 2 ** round, MAX_POLL_MS), undefined, { signal });
  }
}

export function claimOnPull(pull: ItemRef): Claim {
  return { repo: pull.repo, key: `pull-${pull.number}`, doing: `working on ${itemName(pull)}` };
}
