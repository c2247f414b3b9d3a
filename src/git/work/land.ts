import { oneLine } from '../../core/text.ts';
import type { Checkout } from '../checkout.ts';
import { FETCH, records, type Worktree } from './worktree.ts';

export interface Landing {
  /** The local branch that now has the commits. */
  branch: string;
  /** Set when that is not the work's own branch: why, and what to do. */
  warning?: string;
}

/** Brings the commits into the user's repository, and moves the branch there if that loses nothing. */
export async function land(work: Worktree, checkout: Checkout): Promise<Landing> {
  const head = await work.head();
  await checkout.git.with({ config: { 'protocol.version': '2' } }).text([...FETCH, work.gitDirectory, head]);
  const obstacle = await moveBranch(work, checkout, head);
  if (obstacle === undefined) {
    work.accountedFor.add(head);
    return { branch: work.branch };
  }
  const branch = `${work.branch}-planwerk-${head.slice(0, 8)}`;
  if (!(await checkout.commit(`refs/heads/${branch}`))) await checkout.git.text(['branch', '--no-track', branch, head]);
  const warning = `Your branch ${work.branch} was not moved: ${obstacle}. The commits are on the branch ${branch}; merge it or switch to it when you are ready.`;
  return { branch, warning };
}

/** Says why not, when it cannot. */
async function moveBranch(work: Worktree, checkout: Checkout, head: string): Promise<string | undefined> {
  const tip = await checkout.commit(`refs/heads/${work.branch}`);
  if (tip === head) return undefined;
  if (tip && !(await isAccountedFor(work, tip, head))) return 'it has commits that this run did not start from';
  const checkedOut = (await checkout.git.optional(['symbolic-ref', '--quiet', 'HEAD'])) === `refs/heads/${work.branch}`;
  const busy = checkedOut && tip ? await workInTheWay(checkout, tip, head) : undefined;
  if (busy) return busy;
  // Git refuses to overwrite an untracked file, or to move a branch that another work tree or a rebase is using.
  const { exitCode, stderr } = await checkout.git.run(
    checkedOut
      ? ['checkout', '--quiet', '--no-overwrite-ignore', '--no-recurse-submodules', '-B', work.branch, head, '--']
      : ['branch', '--force', '--no-track', work.branch, head],
  );
  return exitCode === 0 ? undefined : `git said "${oneLine(stderr)}"`;
}

async function isAccountedFor(work: Worktree, tip: string, head: string): Promise<boolean> {
  for (const commit of [head, ...work.accountedFor]) if (await work.isAncestor(tip, commit)) return true;
  return false;
}

async function workInTheWay(checkout: Checkout, tip: string, head: string): Promise<string | undefined> {
  for (const state of ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD']) {
    if (await checkout.commit(state)) return 'a merge, cherry-pick or revert is in progress';
  }
  const incoming = new Set(records(await checkout.git.text(['diff-tree', '-r', '-z', '--name-only', tip, head])));
  const status = await checkout.git.text(['status', '--porcelain', '-z', '--no-renames', '--untracked-files=no']);
  const shared = records(status).find((record) => incoming.has(record.slice(3)));
  return shared && `you have uncommitted changes to ${shared.slice(3)}`;
}
