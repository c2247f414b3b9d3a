// What a rebase would move, read from the cached clone.
import { UserError } from '../../core/errors.ts';
import { itemName } from '../../core/references.ts';
import { plural } from '../../core/text.ts';
import type { Git } from '../../git/git.ts';
import { type Commit, records } from '../../git/work/worktree.ts';
import type { PullRequest } from '../../github/pulls.ts';
import { type PullHistory, readPullHistory } from '../../pipeline/change/pull-history.ts';
import type { Services } from '../../pipeline/services.ts';
import { endOfMergedParent } from './merged-parent.ts';

export interface Plan {
  pull: PullRequest;
  onto: string;
  /** Of the branch to rebase onto. */
  target: PullHistory;
  /** Of the pull request's base. What it has is not the pull request's own, and does not move. */
  base: PullHistory;
  upToDate: boolean;
  /** Oldest first, without merges. */
  commits: Commit[];
  merges: Commit[];
  /** What the target has and the branch lacks, newest first. */
  gained: Commit[];
  paths: string[];
  /** Those of `paths` that the target changed too. */
  sharedPaths: string[];
  notices: string[];
}

export async function planRebase(services: Services, pull: PullRequest, written: string | undefined): Promise<Plan> {
  const onto = written?.replace(/^(refs\/heads|origin)\//, '') ?? pull.baseBranch;
  const base = await readPullHistory(services, pull);
  const target = onto === pull.baseBranch ? base : await readPullHistory(services, pull, onto);
  if (written === undefined && onto !== 'main') {
    services.log.info(`The base of ${itemName(pull)} is ${onto}, so that is the target. --onto names another.`);
  }
  const whole = await planOf(pull, onto, base, target);
  const end = await endOfMergedParent(services, pull, target, whole.commits, whole.sharedPaths);
  const plan = end ? await planOf(pull, onto, { ...base, tip: end, fork: end }, target) : whole;
  const merged = whole.commits.length - plan.commits.length;
  if (merged > 0) plan.notices.push(`Left out: ${plural(merged, 'commit')} that ${onto} has from an earlier merge.`);
  for (const merge of plan.upToDate ? [] : plan.merges) await refuseLossyMerge(target.git, merge, onto);
  return plan;
}

async function planOf(pull: PullRequest, onto: string, base: PullHistory, target: PullHistory): Promise<Plan> {
  const { git } = target;
  const own = [pull.headSha, `^${base.tip}`, `^${target.tip}`];
  const upToDate = target.fork === target.tip;
  const changed = async (from: string, to: string): Promise<string[]> =>
    records(await git.text(['diff-tree', '-r', '-z', '--name-only', from, to]));
  const [commits, merges, gained, paths, theirs] = await Promise.all([
    logOf(git, ['--reverse', '--topo-order', '--no-merges', ...own]),
    logOf(git, ['--merges', ...own]),
    logOf(git, ['--no-merges', `${pull.headSha}..${target.tip}`]),
    changed(base.fork, pull.headSha),
    changed(target.fork, target.tip).then((names) => new Set(names)),
  ]);
  const notices: string[] = [];
  if (!upToDate && merges.length > 0) {
    notices.push(`Left out: ${plural(merges.length, 'merge commit')} with no changes of their own.`);
  }
  if (!upToDate && onto !== pull.baseBranch) {
    notices.push(
      `Only the pull request's own commits move to ${onto}. Its base is still ${pull.baseBranch}: change that on GitHub.`,
    );
  }
  const sharedPaths = paths.filter((path) => theirs.has(path));
  return { pull, onto, target, base, upToDate, commits, merges, gained, paths, sharedPaths, notices };
}

async function logOf(git: Git, args: string[]): Promise<Commit[]> {
  return records(await git.text(['log', '-z', '--format=%H %s', ...args, '--'])).map((record) => {
    const [id = ''] = record.split(' ', 1);
    return { id, subject: record.slice(id.length + 1) };
  });
}

/** A rebase drops merges. That is safe only for one that git, left to itself, would make the same way. */
async function refuseLossyMerge(git: Git, { id }: Commit, onto: string): Promise<void> {
  const parents = (await git.text(['rev-parse', `${id}^@`])).split('\n');
  const { stdout, exitCode } = await git.run(['show', '--remerge-diff', '--format=', '--raw', id, '--'], {
    maxBytes: 1,
  });
  if (parents.length === 2 && exitCode === 0 && stdout.length === 0) return;
  const reason =
    stdout.length > 0
      ? 'holds changes of its own, such as a resolved conflict, which a rebase would drop'
      : 'cannot be checked for changes of its own (that takes two parents and git 2.36), and a rebase would drop those';
  throw new UserError(
    `The merge commit ${id.slice(0, 12)} ${reason}. Merge ${onto} into the branch instead, or squash the branch first.`,
  );
}
