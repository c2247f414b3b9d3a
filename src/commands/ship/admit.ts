import { type ItemRef, itemName, repoName } from '../../core/references.ts';
import { getIssueStanding, type Hand, type IssueStanding } from '../../github/issue-standing.ts';
import { writeAccessChecker } from '../../github/permissions.ts';
import type { LinkedIssue } from '../../github/sub-issues.ts';
import { type Shipping, Skip } from './context.ts';
import { keyOf, shortName } from './graph.ts';

const DEEDS: Record<Hand['role'], { deed: string; fix: string }> = {
  author: { deed: 'was written by', fix: 'Have someone with write access file it anew.' },
  editor: { deed: 'was last edited by', fix: 'Have someone with write access check it and edit it.' },
  renamer: { deed: 'got its title from', fix: 'Have someone with write access check the title and change it.' },
};

/** Asks GitHub afresh each time: a run takes hours, in which texts and permissions change. */
export async function requireTrust({ github }: Shipping, ref: ItemRef, known?: IssueStanding): Promise<void> {
  const { hands } = known ?? (await getIssueStanding(github, ref));
  const isWriter = writeAccessChecker(github, ref.repo);
  for (const { role, login } of hands) {
    if (await isWriter(login)) continue;
    const who = login ? `${login}, who has no write access to ${repoName(ref.repo)}` : 'a deleted account';
    throw new Skip(`${itemName(ref)} ${DEEDS[role].deed} ${who}. ${DEEDS[role].fix}`);
  }
}

/** Throws a `Skip` unless an open sub-issue may be started. `delivered` holds keys. */
export async function admit(
  shipping: Shipping,
  { ref, blockers }: { ref: ItemRef; blockers: LinkedIssue[] },
  standing: IssueStanding,
  delivered: ReadonlySet<string>,
): Promise<void> {
  const open = blockers.filter((blocker) => blocker.open && !delivered.has(keyOf(blocker.ref)));
  if (open.length > 0) {
    throw new Skip(`It is blocked by ${open.map((blocker) => shortName(blocker.ref, shipping.meta)).join(', ')}.`);
  }
  if (standing.hasSubIssues) throw new Skip(`It has sub-issues of its own. Run ship on ${itemName(ref)} first.`);
  await requireTrust(shipping, ref, standing);
  if (!shipping.options.allowUnelaborated && !(await shipping.hasCriteria(ref))) {
    throw new Skip('It has no acceptance criteria. Run elaborate --update-issue on it, or pass --allow-unelaborated.');
  }
}
