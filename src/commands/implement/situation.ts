// What exists already for an issue or a task. Nothing here writes or spends.
import { UserError } from '../../core/errors.ts';
import { sha256 } from '../../core/hash.ts';
import { type RepoRef, repoName } from '../../core/references.ts';
import type { Checkout } from '../../git/checkout.ts';
import type { Clone } from '../../git/clone.ts';
import { type Branch, branchesStartingWith } from '../../git/push.ts';
import { type BranchPull, pullFromBranch } from '../../github/pull-writes.ts';
import { HOW_TO_SIGN_IN } from '../../github/token.ts';
import { branchPrefix } from '../../pipeline/change/branch-name.ts';
import type { Services } from '../../pipeline/services.ts';
import { checkoutOf, requireCheckout } from '../../pipeline/subject/local.ts';
import { type Assignment, isIssue } from './assignment.ts';
import { baseInCheckout, baseOnGitHub } from './base.ts';
import { type Discussion, readDiscussion } from './discussion.ts';
import { loadState, type Place, stateFile, stateRef } from './journal.ts';
import { withNote } from './news.ts';
import type { ImplementOptions } from './options.ts';
import { fingerprintOf } from './plan-comment.ts';
import type { State } from './state.ts';
import { Stop } from './stop.ts';

export interface Situation extends Discussion {
  /** Undefined for a task with `--local`, which needs no GitHub. */
  github: { repo: RepoRef; clone: Clone } | undefined;
  /** Whose wiki is read. */
  repo: RepoRef | undefined;
  /** With `--local`. */
  checkout: Checkout | undefined;
  base: Branch;
  /** Whether the work is for the default branch. Only then is its state kept on the issue. */
  isUsual: boolean;
  fingerprint: string;
  branch: string;
  /** The branch on GitHub, if it is there. */
  tip: string | undefined;
  /** Open. */
  pull: BranchPull | undefined;
  state: State | undefined;
  /** Where the state is kept, if not in a comment. */
  place: Place;
}

export function needsGitHub(assignment: Assignment, { local }: ImplementOptions): boolean {
  return isIssue(assignment) || !local;
}

export async function readSituation(
  services: Services,
  assignment: Assignment,
  options: ImplementOptions,
): Promise<Situation> {
  const named = needsGitHub(assignment, options) ? assignment.repo : undefined;
  const situation = await (named
    ? onGitHub(services, assignment, named, options)
    : offline(services, assignment, options));
  const { state, fingerprint } = situation;
  const earlier = state?.fingerprint === fingerprint && !options.noResume ? state.notes : [];
  return { ...situation, notes: withNote(earlier, options.note) };
}

async function onGitHub(
  services: Services,
  assignment: Assignment,
  named: RepoRef,
  options: ImplementOptions,
): Promise<Situation> {
  if (!(await services.token()))
    throw new UserError(`implement pushes a branch, which needs a token: ${HOW_TO_SIGN_IN}.`);
  const checkout = options.local ? await checkoutOf(services, named) : undefined;
  services.progress.stage('Reading what is asked for');
  const discussion = await readDiscussion(services, assignment);
  const { issue, slug, request } = discussion;
  const repo = issue?.ref.repo ?? named;
  const clone = await services.githubClone(repoName(repo));
  const { base, isUsual } = await baseOnGitHub(services, clone, checkout, options.base);
  // A backport is usually of an issue that is done.
  if (issue?.state === 'closed' && isUsual)
    throw new Stop('blocked', `${discussion.label} is closed. Reopen it first.`);
  const other = isUsual ? undefined : base.name;
  const prefix = branchPrefix(slug, other);
  const place = { clone, ref: stateRef(slug, other) };
  const [pushed, state] = await Promise.all([
    branchesStartingWith(clone, prefix),
    loadState(place, isUsual ? discussion.comments : []),
  ]);
  const known = { prefix, title: request.title, pushed, state, checkout };
  const { branch, pull } = await chooseBranch(services, repo, known, options.noResume === true);
  const tip = pushed.find(({ name }) => name === branch)?.tip;
  const fingerprint = other ? sha256(`${fingerprintOf(request)} ${other}`) : fingerprintOf(request);
  const github = { repo, clone };
  return { ...discussion, github, repo, checkout, base, isUsual, fingerprint, branch, tip, pull, state, place };
}

async function offline(services: Services, task: Assignment, options: ImplementOptions): Promise<Situation> {
  const checkout = await requireCheckout(services, '--local');
  const discussion = await readDiscussion(services, task);
  const prefix = branchPrefix(discussion.slug, options.base);
  const place = { file: stateFile(services, checkout, prefix) };
  const state = await loadState(place, []);
  const base = await baseInCheckout(checkout, options.base ?? (options.noResume ? undefined : state?.base));
  const known = { prefix, title: discussion.request.title, pushed: [], state, checkout };
  const branch = (options.noResume ? undefined : state?.branch) ?? (await unusedName(known));
  const fingerprint = fingerprintOf(discussion.request);
  const none = { github: undefined, tip: undefined, pull: undefined };
  return { ...discussion, ...none, repo: task.repo, checkout, base, isUsual: false, fingerprint, branch, state, place };
}

export function branchName(prefix: string, title: string): string {
  const words = title
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[a-z\d]+/g) ?? ['change'];
  return prefix + words.join('-').slice(0, 40).replace(/-$/, '');
}

type Known = Pick<Situation, 'state' | 'checkout'> & { prefix: string; title: string; pushed: Branch[] };

/** By the prefix, since an issue's title may have changed. */
async function chooseBranch(
  services: Services,
  repo: RepoRef,
  known: Known,
  fresh: boolean,
): Promise<Pick<Situation, 'branch' | 'pull'>> {
  const { prefix, title, pushed, state } = known;
  const github = await services.github();
  const pulls = new Map<string, BranchPull | undefined>();
  for (const { name } of pushed) pulls.set(name, await pullFromBranch(github, repo, name));
  const [branch, pull] = [...pulls].find(([, each]) => each?.state === 'open') ?? [];
  if (pull && fresh) throw new Stop('blocked', `${pull.url} is open for this work. Close it, or drop --no-resume.`);
  if (branch) return { branch, pull };
  if (fresh) return { branch: await unusedName(known), pull: undefined };
  const recorded = state?.branch.startsWith(prefix) ? state.branch : undefined;
  const resumed = recorded ?? pushed.at(-1)?.name ?? branchName(prefix, title);
  const ended = pulls.get(resumed);
  // A deleted branch that a run has begun again has the name of the old pull request, and none of its commits.
  const begunAgain = state?.finished === false && ended?.headSha !== pushed.find(({ name }) => name === resumed)?.tip;
  if (!ended || begunAgain) return { branch: resumed, pull: undefined };
  throw new Stop(
    'blocked',
    `${ended.url} was ${ended.state}. To start again, delete the branch ${resumed}, or run \`implement --no-resume\`.`,
  );
}

async function unusedName({ prefix, title, pushed, checkout }: Known): Promise<string> {
  for (let number = 1; ; number++) {
    const candidate = branchName(prefix, title) + (number > 1 ? `-${number}` : '');
    const taken = pushed.some(({ name }) => name === candidate) || (await checkout?.commit(`refs/heads/${candidate}`));
    if (!taken) return candidate;
  }
}
