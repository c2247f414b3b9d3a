// What exists already for an issue. Nothing here writes or spends.
import { UserError } from '../../core/errors.ts';
import { type ItemRef, itemName, repoName } from '../../core/references.ts';
import type { Checkout } from '../../git/checkout.ts';
import type { Clone } from '../../git/clone.ts';
import { type Branch, branchesStartingWith, defaultBranch } from '../../git/push.ts';
import type { Issue } from '../../github/issue.ts';
import { type BranchPull, pullFromBranch } from '../../github/pull-writes.ts';
import { HOW_TO_SIGN_IN } from '../../github/token.ts';
import type { Services } from '../../pipeline/services.ts';
import { checkoutOf } from '../../pipeline/subject/local.ts';
import { type Discussion, readDiscussion } from './discussion.ts';
import { loadState } from './journal.ts';
import type { ImplementOptions } from './options.ts';
import type { State } from './state.ts';
import { Stop } from './stop.ts';

export interface Situation extends Discussion {
  clone: Clone;
  /** With `--local`. */
  checkout: Checkout | undefined;
  base: Branch;
  branch: string;
  /** The branch on GitHub, if it is there. */
  tip: string | undefined;
  /** Open. */
  pull: BranchPull | undefined;
  state: State | undefined;
}

export async function readSituation(services: Services, ref: ItemRef, options: ImplementOptions): Promise<Situation> {
  if (!(await services.token()))
    throw new UserError(`implement pushes a branch, which needs a token: ${HOW_TO_SIGN_IN}.`);
  const checkout = options.local ? await checkoutOf(services, ref.repo) : undefined;
  services.progress.stage(`Reading ${itemName(ref)}`);
  const discussion = await readDiscussion(services, ref);
  const { issue } = discussion;
  if (issue.state === 'closed') throw new Stop('blocked', `${itemName(ref)} is closed. Reopen it first.`);
  const clone = await services.githubClone(repoName(issue.ref.repo));
  const [base, pushed, state] = await Promise.all([
    defaultBranch(clone),
    branchesStartingWith(clone, prefixOf(issue)),
    loadState(discussion, clone),
  ]);
  if (!base) throw new UserError(`${repoName(ref.repo)} is empty. Push a first commit.`);
  const { branch, pull } = await chooseBranch(services, { issue, pushed, state, checkout }, options.noResume === true);
  const tip = pushed.find(({ name }) => name === branch)?.tip;
  return { ...discussion, clone, checkout, base, branch, tip, pull, state };
}

export function branchName(issue: Issue): string {
  const words = issue.title
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[a-z\d]+/g) ?? ['change'];
  return prefixOf(issue) + words.join('-').slice(0, 40).replace(/-$/, '');
}

function prefixOf({ ref }: Issue): string {
  return `implement/issue-${ref.number}-`;
}

type Known = Pick<Situation, 'issue' | 'state' | 'checkout'> & { pushed: Branch[] };

/** By the issue's number, since its title may have changed. */
async function chooseBranch(
  services: Services,
  known: Known,
  fresh: boolean,
): Promise<Pick<Situation, 'branch' | 'pull'>> {
  const { issue, pushed, state } = known;
  const github = await services.github();
  const pulls = new Map<string, BranchPull | undefined>();
  for (const { name } of pushed) pulls.set(name, await pullFromBranch(github, issue.ref.repo, name));
  const [branch, pull] = [...pulls].find(([, each]) => each?.state === 'open') ?? [];
  if (pull && fresh) throw new Stop('blocked', `${pull.url} is open for this issue. Close it, or drop --no-resume.`);
  if (branch) return { branch, pull };
  if (fresh) return { branch: await unusedName(known), pull: undefined };
  const recorded = state?.branch.startsWith(prefixOf(issue)) ? state.branch : undefined;
  const resumed = recorded ?? pushed.at(-1)?.name ?? branchName(issue);
  const ended = pulls.get(resumed);
  // A deleted branch that a run has begun again has the name of the old pull request, and none of its commits.
  const begunAgain = state?.finished === false && ended?.headSha !== pushed.find(({ name }) => name === resumed)?.tip;
  if (!ended || begunAgain) return { branch: resumed, pull: undefined };
  throw new Stop(
    'blocked',
    `${ended.url} was ${ended.state}. To start again, delete the branch ${resumed}, or run \`implement --no-resume\`.`,
  );
}

async function unusedName({ issue, pushed, checkout }: Known): Promise<string> {
  for (let number = 1; ; number++) {
    const candidate = branchName(issue) + (number > 1 ? `-${number}` : '');
    const taken = pushed.some(({ name }) => name === candidate) || (await checkout?.commit(`refs/heads/${candidate}`));
    if (!taken) return candidate;
  }
}
