import { SessionError } from '../../claude/errors.ts';
import { UserError } from '../../core/errors.ts';
import { type ItemRef, itemName } from '../../core/references.ts';
import { getMergeFacts, type MergeFacts } from '../../github/merged-pulls.ts';
import type { WikiContext } from './context.ts';
import { findInLedger } from './pages/ledger.ts';
import type { MergedChange } from './pull-digest.ts';

export interface Ingested {
  pull: string;
  outcome: 'mapped' | 'chore' | 'already-ingested' | 'not-merged' | 'other-branch';
  /** What this run wrote. */
  pages: { id: string; created: boolean }[];
  reason: string;
}

export const NOT_MERGED = 'It has not been merged, so the wiki does not change.';

/** A repeat costs nothing, and an unmerged pull request one API request. */
export async function ingest(context: WikiContext, ref: ItemRef): Promise<Ingested> {
  const { services, store } = context;
  const earlier = await findInLedger(store, ref);
  if (earlier) return { pull: earlier.pull, outcome: 'already-ingested', pages: [], reason: earlier.reason };
  const facts = await getMergeFacts(await services.github(), ref);
  if (facts.mergedAt && !branchesThatCount(services.env, facts).includes(facts.baseBranch)) {
    const reason = `It was merged into ${facts.baseBranch}, which CODEBASE_WIKI_BRANCHES does not name.`;
    return { pull: itemName(facts), outcome: 'other-branch', pages: [], reason };
  }
  return ingestIfMerged(context, facts, async () =>
    (await import('./pull-digest.ts')).readMergedChange(services, facts),
  );
}

function branchesThatCount(env: NodeJS.ProcessEnv, { defaultBranch }: MergeFacts): string[] {
  return env.CODEBASE_WIKI_BRANCHES?.match(/[^\s,]+/g) ?? [defaultBranch];
}

/** The part of an ingest that needs no GitHub. */
export async function ingestIfMerged(
  context: WikiContext,
  facts: MergeFacts,
  read: () => Promise<MergedChange>,
): Promise<Ingested> {
  if (!facts.mergedAt) return { pull: itemName(facts), outcome: 'not-merged', pages: [], reason: NOT_MERGED };
  const { mapChange } = await import('./map-change.ts');
  return mapChange(context, await read()).catch((error: unknown) => {
    if (!(error instanceof SessionError)) throw error;
    throw new UserError(`${itemName(facts)} was not ingested: ${error.message}.`, { cause: error });
  });
}

export function describeIngested({ pull, outcome, pages, reason }: Ingested): string {
  const descriptions = {
    mapped: pages.map(({ id, created }) => `${created ? 'created' : 'updated'} ${id}`).join(', '),
    chore: `a chore, so no page changed. ${reason}`,
    'already-ingested': 'already ingested',
    'not-merged': 'not merged, so no page changed',
    'other-branch': `no page changed. ${reason}`,
  };
  return `${pull}: ${descriptions[outcome]}`;
}
