// The branch that the work starts from, and that its pull request is for.
import { UserError } from '../../core/errors.ts';
import type { Checkout } from '../../git/checkout.ts';
import type { Clone } from '../../git/clone.ts';
import { type Branch, defaultBranch } from '../../git/push.ts';
import { readBranchName } from '../../pipeline/change/branch-name.ts';
import type { Services } from '../../pipeline/services.ts';

/** `--base`; else with `--local` the checkout's branch, if GitHub has it; else the default branch. */
export async function baseOnGitHub(
  { log }: Services,
  clone: Clone,
  checkout: Checkout | undefined,
  written: string | undefined,
): Promise<{ base: Branch; isUsual: boolean }> {
  const usual = await defaultBranch(clone);
  if (!usual) throw new UserError(`${clone.remote.label} is empty. Push a first commit.`);
  const name = written?.replace(/^(refs\/heads|origin)\//, '') ?? beneath(await checkout?.branch());
  if (!name || name === usual.name) return { base: usual, isUsual: true };
  const tip = await clone.branchTip(name);
  if (!tip && written) throw new UserError(`${clone.remote.label} has no branch ${name}. Push it, or name another.`);
  if (!written) {
    const why = tip ? `${name}, which this checkout is on` : `${usual.name}, since ${name} is not on GitHub`;
    log.info(`The work is for ${why}. --base names another branch.`);
  }
  return tip ? { base: { name, tip }, isUsual: false } : { base: usual, isUsual: true };
}

/** By default what is checked out. */
export async function baseInCheckout(checkout: Checkout, written: string | undefined): Promise<Branch> {
  const name = written ?? (await checkout.branch()) ?? (await checkout.commit('HEAD')) ?? 'HEAD';
  const tip = await checkout.commit(name);
  if (tip) return { name, tip };
  throw new UserError(
    written
      ? `This checkout has no branch ${name}. Name one with --base.`
      : 'This checkout has no commit yet. Make a first one.',
  );
}

/** Whoever has switched to a branch of ours, to look at it, still means the branch that it is for. */
function beneath(current: string | undefined): string | undefined {
  const ours = readBranchName(current ?? '');
  return ours ? ours.base : current;
}
