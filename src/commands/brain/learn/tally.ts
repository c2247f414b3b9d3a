import { byteOrder } from '../../../core/files.ts';
import { groupBy } from '../../../core/group.ts';
import { nameKey, type Tier } from '../../../knowledge/patterns/pattern.ts';
import { FATES, type Fate, isRejection, type Outcome } from '../../../pipeline/feedback/fates.ts';
import type { PageEdit } from '../../../pipeline/write-back/edit.ts';
import type { Narrowed } from './narrow.ts';

export interface Tally extends Record<Fate, number> {
  /** Null for the findings that name no pattern. */
  pattern: string | null;
  findings: number;
  /** The share of changed code among the findings that are not open. Null while all are. */
  acceptance: number | null;
  rejections: Omit<Outcome, 'pattern'>[];
  /** The code that its rule matched and the authors then changed. */
  accepted: string[];
}

export const MIN_PULLS = 3;

/** The least accepted first. */
export function tally(outcomes: Outcome[]): Tally[] {
  const groups = groupBy(outcomes, ({ pattern }) => nameKey(pattern ?? ''));
  return [...groups.values()]
    .map(tallyOf)
    .sort((a, b) => (a.acceptance ?? 2) - (b.acceptance ?? 2) || byteOrder(a.pattern ?? '', b.pattern ?? ''));
}

function tallyOf(outcomes: Outcome[]): Tally {
  const entries = FATES.map((fate) => [fate, outcomes.filter((outcome) => outcome.fate === fate).length]);
  const counts = Object.fromEntries(entries) as Record<Fate, number>;
  const decided = outcomes.length - counts.open;
  return {
    pattern: outcomes[0]?.pattern || null,
    findings: outcomes.length,
    ...counts,
    acceptance: decided > 0 ? counts.changed / decided : null,
    accepted: outcomes.flatMap(({ fate, hit }) => (fate === 'changed' && hit) || []),
    rejections: outcomes
      .filter(({ fate }) => isRejection(fate))
      .map(({ pattern: _pattern, ...rejection }) => rejection)
      .sort((a, b) => b.pull - a.pull),
  };
}

/** One argument on one pull request is no lesson, however many threads it fills. */
export function keepsBeingDismissed({ pattern, rejections, changed }: Tally): boolean {
  return (
    pattern !== null && new Set(rejections.map(({ pull }) => pull)).size >= MIN_PULLS && rejections.length > changed
  );
}

export interface NoteProposal {
  pattern: string;
  /** Null when neither the catalog, the wiki nor the repository has the pattern. */
  tier: Tier | null;
  /** `update` a wiki page, `override` a built-in pattern with a wiki copy, add it `by-hand`, `remember` it in a new memory page, or it is `noted` already. */
  action: 'update' | 'override' | 'by-hand' | 'remember' | 'noted';
  /** In the wiki, or for a repository's pattern in the repository. */
  path: string | null;
  note: string;
  /** What becomes of the pattern's rule, if its hits were dismissed. */
  rule?: Omit<Narrowed, 'page'>;
  edit?: PageEdit;
}
