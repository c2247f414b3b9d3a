import { records } from '../../git/work/worktree.ts';
// A stacked pull request keeps its parent's commits when the parent is squashed into the base. They must not move again.

import { repoName } from '../../core/references.ts';
import type { Git } from '../../git/git.ts';
import type { Commit } from '../../git/work/worktree.ts';
import { GitHubError } from '../../github/errors.ts';
import { mergedPullsWith } from '../../github/merged-pulls.ts';
import type { PullRequest } from '../../github/pulls.ts';
import type { PullHistory } from '../../pipeline/change/pull-history.ts';
import type { Services } from '../../pipeline/services.ts';

const MAX_COMMITS = 300;
const MAX_PATHS = 100;
const PATCHES = ['diff-tree', '--stdin', '-r', '-p', '-U0'];

/** The last of `commits`, which are oldest first, that the base has already in another form. */
export async function endOfMergedParent(
  services: Services,
  pull: PullRequest,
  base: PullHistory,
  commits: Commit[],
  sharedPaths: string[],
): Promise<string | undefined> {
  if (sharedPaths.length === 0) return undefined;
  const ids = commits.slice(0, MAX_COMMITS).map(({ id }) => id);
  const gained = await patchesGained(base, sharedPaths);
  let end = ids.indexOf((await squashedAsItWas(base, ids, gained)) ?? '');
  for (let next = ids[end + 1]; next; next = ids[end + 1]) {
    const later = ids.indexOf((await mergedOnGitHub(services, pull, base, next)) ?? '');
    if (later <= end) break;
    end = later;
  }
  const last = ids[end];
  return last && !(await wasTakenBack(base, last, gained)) ? last : undefined;
}

/** After a revert the commits are this pull request's own again. When unsure they are, since replaying loses nothing. */
async function wasTakenBack(
  { git, fork, tip }: PullHistory,
  last: string,
  gained: Set<string | undefined>,
): Promise<boolean> {
  const changed = async (to: string): Promise<string[]> =>
    records(await git.text(['diff-tree', '-r', '-z', '--name-only', fork, to]));
  const onBase = new Set(await changed(tip));
  const [[inverse] = []] = await patchIds(git, [`${fork} ${last}`]);
  return gained.has(inverse) || (await changed(last)).some((path) => !onBase.has(path));
}

async function patchesGained({ git, fork, tip }: PullHistory, paths: string[]): Promise<Set<string | undefined>> {
  const pathspecs = paths.slice(0, MAX_PATHS).map((path) => `:(literal)${path}`);
  const commits = await git.text(['rev-list', '--no-merges', `-${MAX_COMMITS}`, `${fork}..${tip}`, '--', ...pathspecs]);
  return new Set((await patchIds(git, commits.split('\n'))).map(([patch]) => patch));
}

/** The longest run of first commits whose changes together are one commit of the base. Git finds single ones itself. */
async function squashedAsItWas(
  { git, fork }: PullHistory,
  ids: string[],
  squashes: Set<string | undefined>,
): Promise<string | undefined> {
  const runs = await patchIds(
    git,
    ids.slice(1).map((id) => `${id} ${fork}`),
  );
  return runs.findLast(([patch]) => squashes.has(patch))?.[1];
}

/** Each line is a commit, and optionally what to compare it with. Gives pairs of a patch's id and its commit. */
async function patchIds(git: Git, lines: string[]): Promise<string[][]> {
  const patches = await git.text(PATCHES, { input: `${lines.join('\n')}\n` });
  const listed = await git.text(['patch-id', '--stable'], { input: `${patches}\n` });
  return listed
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split(' '));
}

/** For a parent that got more commits, or was changed by its merge: where this branch left it. */
async function mergedOnGitHub(
  services: Services,
  pull: PullRequest,
  { git, tip }: PullHistory,
  commit: string,
): Promise<string | undefined> {
  const parents = await mergedPullsWith(await services.github(), pull.repo, commit).catch((error: unknown) => {
    if (!(error instanceof GitHubError) || error.outcomeUnknown || error.rateLimited) throw error;
    return [];
  });
  for (const { headSha, mergeCommit } of parents) {
    if ((await git.optional(['merge-base', '--is-ancestor', mergeCommit, tip])) === undefined) continue;
    await (await services.githubClone(repoName(pull.repo))).fetch([headSha]);
    return git.optional(['merge-base', headSha, pull.headSha]);
  }
  return undefined;
}
