import { UserError } from '../../core/errors.ts';
import { itemName } from '../../core/references.ts';
import { oneLine, plural } from '../../core/text.ts';
import { GitHubError } from '../../github/errors.ts';
import { getIssueStanding } from '../../github/issue-standing.ts';
import { admit, requireTrust } from './admit.ts';
import { PASSED_OVER, type Shipping } from './context.ts';
import { keyOf, type SubIssue, shortName } from './graph.ts';

/** The graph as a tree, numbered in the order of work, with what would become of each sub-issue if all went well. */
export async function drawPlan(shipping: Shipping, issues: SubIssue[], passedOver: Set<SubIssue>): Promise<string> {
  const { meta, options } = shipping;
  const checked = await checkMeta(shipping);
  const delivered = new Set<string>();
  const placed = new Map<string, Branch>();
  const roots: Branch[] = [];
  let taken = 0;
  for (const [index, issue] of issues.entries()) {
    const reason =
      issue.open && (passedOver.has(issue) ? PASSED_OVER : await refusal(shipping, issue, delivered, checked));
    if (issue.open && !reason) taken++;
    if (issue.open && !reason && !options.noMerge) delivered.add(keyOf(issue.ref));
    // It hangs under the blocker that comes last.
    const above = issue.blockers.flatMap(({ ref }) => placed.get(keyOf(ref)) ?? []);
    const parent = above.sort((a, b) => a.index - b.index).at(-1);
    const others = issue.blockers.filter(({ ref }) => !parent || placed.get(keyOf(ref)) !== parent);
    const text = [
      `${index + 1}. ${shortName(issue.ref, meta)} ${oneLine(issue.title)}`,
      others.length > 0 &&
        `(${parent ? 'also ' : ''}after ${others.map(({ ref }) => shortName(ref, meta)).join(', ')})`,
      !issue.open && '[already merged]',
      reason && `[skipped: ${oneLine(reason)}]`,
    ];
    const branch = { index, text: text.filter(Boolean).join(' '), below: [] };
    placed.set(keyOf(issue.ref), branch);
    (parent?.below ?? roots).push(branch);
  }
  const total = `ship would take ${taken} of ${plural(issues.length, 'sub-issue')}, in the order of their numbers above.`;
  return [itemName(meta), ...draw(roots, ''), '', total, ''].join('\n');
}

/** False when the token may not ask who has write access. */
async function checkMeta(shipping: Shipping): Promise<boolean> {
  try {
    if (await shipping.services.token()) return await requireTrust(shipping, shipping.meta).then(() => true);
  } catch (error) {
    if (!(error instanceof GitHubError && error.status === 403)) throw error;
  }
  shipping.services.log.warn('Who wrote and edited the issues is not checked: that takes a token with write access.');
  return false;
}

interface Branch {
  index: number;
  text: string;
  below: Branch[];
}

function draw(branches: Branch[], indent: string): string[] {
  return branches.flatMap(({ text, below }, index) => {
    const last = index === branches.length - 1;
    return [`${indent}${last ? '└─' : '├─'} ${text}`, ...draw(below, indent + (last ? '   ' : '│  '))];
  });
}

async function refusal(
  shipping: Shipping,
  issue: SubIssue,
  delivered: Set<string>,
  checked: boolean,
): Promise<string | undefined> {
  try {
    const unchecked = { open: true, reopened: false, hasSubIssues: false, hands: [] };
    await admit(shipping, issue, checked ? await getIssueStanding(shipping.github, issue.ref) : unchecked, delivered);
    return undefined;
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw error;
  }
}
