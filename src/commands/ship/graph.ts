import { UserError } from '../../core/errors.ts';
import { type ItemRef, itemName, sameRepo } from '../../core/references.ts';
import { type LinkedIssue, listBlockers, listChildren } from '../../github/sub-issues.ts';
import type { Shipping } from './context.ts';

export interface SubIssue extends LinkedIssue {
  /** Those outside the meta issue too. */
  blockers: LinkedIssue[];
}

export function keyOf(ref: ItemRef): string {
  return itemName(ref).toLowerCase();
}

/** `#12` in the meta issue's repository, and `owner/repo#12` elsewhere. */
export function shortName(ref: ItemRef, meta: ItemRef): string {
  return sameRepo(ref.repo, meta.repo) ? `#${ref.number}` : itemName(ref);
}

/** The sub-issues in the order in which they are shipped. */
export async function readGraph({ github, meta, services }: Shipping): Promise<SubIssue[]> {
  const children = await listChildren(github, meta);
  if (!children?.length) {
    throw new UserError(
      `${itemName(meta)} has no sub-issues. Add them on GitHub (a task list in the body does not count), or use implement for a single issue.`,
    );
  }
  const issues: SubIssue[] = [];
  const unknown: string[] = [];
  for (const child of children) {
    const blockers = await listBlockers(github, child.ref);
    if (!blockers) unknown.push(shortName(child.ref, meta));
    issues.push({ ...child, blockers: blockers ?? [] });
  }
  if (unknown.length > 0) {
    services.log.warn(`GitHub gives no dependencies for ${unknown.join(', ')}, so the meta issue's order applies.`);
  }
  return inOrder(issues, meta);
}

/** The meta issue's own order, except that an open issue waits for its blockers. */
export function inOrder(issues: SubIssue[], meta: ItemRef): SubIssue[] {
  const waiting = new Map(issues.map((issue) => [keyOf(issue.ref), issue]));
  const waitsFor = ({ open, blockers }: SubIssue): SubIssue | undefined =>
    open ? blockers.map(({ ref }) => waiting.get(keyOf(ref))).find(Boolean) : undefined;
  const ordered: SubIssue[] = [];
  while (waiting.size > 0) {
    const rest = [...waiting.values()];
    const next = rest.find((issue) => !waitsFor(issue));
    if (!next) throw cycleError(rest[0], waitsFor, meta);
    waiting.delete(keyOf(next.ref));
    ordered.push(next);
  }
  return ordered;
}

function cycleError(
  from: SubIssue | undefined,
  waitsFor: (issue: SubIssue) => SubIssue | undefined,
  meta: ItemRef,
): UserError {
  const path: SubIssue[] = [];
  let at = from;
  for (; at && !path.includes(at); at = waitsFor(at)) path.push(at);
  const [first, ...others] = path.slice(at && path.indexOf(at)).map(({ ref }) => shortName(ref, meta));
  const chain = [...others, first].join(', which is blocked by ');
  return new UserError(
    `The sub-issues of ${itemName(meta)} form a dependency cycle: ${first} is blocked by ${chain}. Remove one of these links.`,
  );
}

/** The sub-issues that `--start-at` passes over. */
export function before(issues: SubIssue[], startAt: number, meta: ItemRef): Set<SubIssue> {
  if (startAt === 0) return new Set();
  const numbered = issues.filter(({ ref }) => ref.number === startAt);
  const start = numbered.find(({ ref }) => sameRepo(ref.repo, meta.repo)) ?? numbered[0];
  const names = (some: SubIssue[]): string => some.map(({ ref }) => shortName(ref, meta)).join(', ');
  if (!start) {
    throw new UserError(
      `--start-at takes the number of a sub-issue, and ${itemName(meta)} has no #${startAt}. It has ${names(issues)}.`,
    );
  }
  if (numbered.length > 1 && !sameRepo(start.ref.repo, meta.repo)) {
    throw new UserError(`--start-at ${startAt} could mean any of ${names(numbered)}. Start at another sub-issue.`);
  }
  return new Set(issues.slice(0, issues.indexOf(start)));
}
