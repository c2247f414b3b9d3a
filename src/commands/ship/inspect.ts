import { repoName } from '../../core/references.ts';
import type { Clone } from '../../git/clone.ts';
import { findIdentity } from '../../git/work/identity.ts';
import { records } from '../../git/work/worktree.ts';
import type { MergeStatus } from '../../github/merging.ts';
import { type GuardedChange, guardedBetween } from '../../pipeline/change/guarded.ts';
import type { Services } from '../../pipeline/services.ts';
import { Skip } from './context.ts';

export interface Inspection {
  tree: string;
  guarded: GuardedChange[];
  /** The authors' names of the commits that are not ours, by a key that outlasts a rebase. */
  foreign: Map<string, string>;
}

/** Reads all that merging `sha` would bring in from git, whoever wrote it and in whichever run. */
export async function inspect(services: Services, pull: MergeStatus, sha: string): Promise<Inspection> {
  const clone = await services.githubClone(repoName(pull.ref.repo));
  const tip = await fetchTip(clone, pull.baseBranch, sha);
  const base = await clone.git.optional(['merge-base', tip, sha]);
  if (!base) throw new Skip(`Its branch shares no history with ${pull.baseBranch}.`);
  const { email } = await findIdentity(services.git, services.env);
  const log = await clone.git.text(['log', '-z', '--format=%ae%n%an%n%at %s', `${tip}..${sha}`]);
  const foreign = new Map<string, string>();
  for (const commit of records(log)) {
    const [address, name = ''] = commit.split('\n');
    if (address !== email) foreign.set(commit, name);
  }
  const tree = await clone.git.text(['rev-parse', `${sha}^{tree}`]);
  return { tree, guarded: await guardedBetween(clone.git, base, sha), foreign };
}

/** Whether git serves the base branch with this commit in it. It can lag behind the API. */
export async function baseContains(services: Services, pull: MergeStatus, commit: string): Promise<boolean> {
  const clone = await services.githubClone(repoName(pull.ref.repo));
  const tip = await fetchTip(clone, pull.baseBranch);
  return tip === commit || (await clone.git.run(['merge-base', '--is-ancestor', commit, tip])).exitCode === 0;
}

async function fetchTip(clone: Clone, branch: string, ...more: string[]): Promise<string> {
  const tip = await clone.branchTip(branch);
  if (!tip) throw new Skip(`The branch ${branch} no longer exists.`);
  await clone.fetch([tip, ...more]);
  return tip;
}
