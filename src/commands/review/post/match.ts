import { groupBy } from '../../../core/group.ts';
import type { Finding } from '../../../core/report.ts';
import { isAtLeast } from '../../../core/severity.ts';
import { describeSameDefect } from '../../../findings/similarity.ts';
import type { Tracked } from '../../../report/comment/state.ts';
import type { Place, Trace } from './head-code.ts';
import type { OwnThread } from './posted.ts';

/** A finding of an earlier run, followed to the reviewed commit. */
export interface Earlier extends Trace {
  tracked: Tracked;
  /** False when only its thread is left of it. */
  open: boolean;
  thread: OwnThread | undefined;
}

const NEARBY_LINES = 3;
const REWRITTEN_LINES = 30;

/** Pairs findings with the earlier ones that they repeat, one to one and the surest first. */
export function matchFindings(findings: Finding[], earlier: Earlier[]): Map<Finding, Earlier> {
  const byFile = groupBy(earlier, ({ place }) => place.file);
  const pairs = findings.flatMap((finding) =>
    (byFile.get(finding.file) ?? [])
      .filter((candidate) => mayRepeat(finding, candidate))
      .map((candidate) => ({ finding, candidate, doubts: doubtsOf(finding, candidate) })),
  );
  pairs.sort((a, b) => a.doubts.reduce((order, doubt, at) => order || doubt - (b.doubts[at] ?? 0), 0));
  const matches = new Map<Finding, Earlier>();
  const taken = new Set<Earlier>();
  for (const { finding, candidate } of pairs) {
    if (matches.has(finding) || taken.has(candidate)) continue;
    matches.set(finding, candidate);
    taken.add(candidate);
  }
  return matches;
}

function mayRepeat(finding: Finding, earlier: Earlier): boolean {
  const { tracked, place, thread } = earlier;
  if (thread?.dismissed && !isAtLeast(thread.tracked.severity, finding.severity)) return false;
  // Where we cannot follow the lines, the same quote stands in for the same place.
  const followed = tracked.code !== undefined && place.side !== 'base';
  const sameQuote = !followed && tracked.key.startsWith(finding.fingerprint);
  return (sameQuote || gapBetween(finding, place) <= reachOf(earlier)) && describeSameDefect(finding, tracked);
}

/** A wrong match with a dismissed or closed finding would silence a new one, so those reach less far. */
function reachOf({ open, changed, thread }: Earlier): number {
  if (!open || thread?.dismissed) return 0;
  return changed ? REWRITTEN_LINES : NEARBY_LINES;
}

/** Most telling first. */
function doubtsOf(finding: Finding, { tracked, place, changed, open }: Earlier): number[] {
  const gap = gapBetween(finding, place);
  return [finding.unverified, gap > 0, changed, finding.title !== tracked.title, !open]
    .map(Number)
    .concat(Math.min(gap, Number.MAX_SAFE_INTEGER), Number(finding.problem !== tracked.problem));
}

/** 0 when they share a line, or neither has one. */
export function gapBetween(a: Place, b: Place): number {
  if (a.file !== b.file || a.side !== b.side) return Infinity;
  if (a.line === undefined || b.line === undefined) return a.line === b.line ? 0 : Infinity;
  return Math.max(0, a.line - (b.line_end ?? b.line), b.line - (a.line_end ?? a.line));
}
