import { UserError } from '../../core/errors.ts';
import { type ItemRef, itemName, repoName, sameRepo } from '../../core/references.ts';
import type { Checkout } from '../../git/checkout.ts';
import type { Git } from '../../git/git.ts';
import { land } from '../../git/work/land.ts';
import { mayPush, type Published, type PushTarget, publish, push } from '../../git/work/push.ts';
import { getPullRequest, type PullRequest } from '../../github/pulls.ts';
import { HOW_TO_SIGN_IN } from '../../github/token.ts';
import type { Editor, Editors, EditStart } from '../change/editor.ts';
import type { KnowledgeSources } from '../context/resolve.ts';
import { claimOnPull, withLease } from '../lease.ts';
import type { Services } from '../services.ts';
import type { Workspace } from '../workspace.ts';
import { follows } from './branch-pull.ts';
import { checkoutOf, confirmUncommitted, remoteRepos } from './local.ts';
import { explainAccess, pullRequestSubject } from './pull-request.ts';
import type { LocalOptions } from './repository.ts';
import { watchForObjections } from './standing.ts';

export type Delivered = Extract<Published, { kind: 'pushed' }>;

/** A push that did not arrive. Its message has the cause and the fix. */
export class PushRefused extends UserError {
  constructor(readonly outcome: Exclude<Published, Delivered>) {
    super(outcome.message);
  }
}

/**
 * An open pull request whose branch a command will change. The order of use is `read`, the options through
 * `workspace`, `requirePush`, `open`, `publish`. A dry run needs only the first.
 */
export class EditablePull {
  readonly #checks: (() => Promise<void>)[] = [];

  private constructor(
    private readonly services: Services,
    readonly pull: PullRequest,
    /** For `options(workspace)` and the knowledge, so that the pull request does not set its own rules. */
    readonly workspace: Workspace,
    /** Set with `--local`. */
    private readonly checkout: Checkout | undefined,
  ) {}

  /** `ref` comes from `pullRequestRef`. */
  static async read(services: Services, ref: ItemRef, local: boolean): Promise<EditablePull> {
    const { pull = await getPullRequest(await services.github(), ref), workspace } = await pullRequestSubject(
      services,
      ref,
      local,
    );
    requireOpen(pull);
    const checkout = local ? await checkoutOf(services, pull.repo, pull.headRepo) : undefined;
    return new EditablePull(services, pull, workspace, checkout);
  }

  /** With `--local`, asks before working beside uncommitted changes. */
  async confirmLocal({ force }: Pick<LocalOptions, 'force'>): Promise<void> {
    if (this.checkout) await confirmUncommitted(this.services, this.checkout, force);
  }

  /** Does `work` while no other run changes this pull request, and pushes only if no writer objects. */
  alone<T>({ answers }: { answers: boolean }, work: () => Promise<T>): Promise<T> {
    const { services, pull } = this;
    return withLease(services, claimOnPull(pull), async (lease) => {
      this.#checks.push(lease.confirm, await watchForObjections(services, pull, { answers }));
      return work();
    });
  }

  /** `check` is made before each push, and throws to prevent it. */
  onlyWhile(check: () => Promise<void>): void {
    this.#checks.push(check);
  }

  async requireWanted(): Promise<void> {
    for (const check of this.#checks) await check();
  }

  async requirePush(): Promise<void> {
    const { pull, services } = this;
    if (!(await services.token()))
      throw new UserError(`Pushing to ${itemName(pull)} needs a token: ${HOW_TO_SIGN_IN}.`);
    const { remote, branch } = await this.#target();
    const source = await this.#objects([pull.headSha]);
    if (await mayPush(source, remote, branch, pull.headSha).catch(explainAccess)) return;
    const fix =
      pull.headRepo && sameRepo(pull.headRepo, pull.repo)
        ? 'It needs the permission "contents: write".'
        : 'That is a fork: ask its author to allow edits by maintainers, and use the token of a person with write access.';
    throw new UserError(
      `The token may not push to ${branch} of ${remote.label}, the branch of ${itemName(pull)}. ${fix}`,
    );
  }

  /** A checkout of `head`. Its rules and merge base come from the base's tip, which is `editor.rules.id`. */
  async open(editors: Editors, sources: KnowledgeSources, { head }: { head?: string } = {}): Promise<Editor> {
    return editors.open(await this.start(head), sources);
  }

  /** Fetches what a checkout of `head` is made from. */
  async start(head = this.pull.headSha): Promise<EditStart> {
    const { baseBranch } = this.pull;
    const name = repoName(this.pull.repo);
    this.services.progress.stage(`Checking out ${itemName(this.pull)}`);
    const clone = await this.services.githubClone(name);
    const base = await clone.branchTip(baseBranch).catch(explainAccess);
    if (!base) throw new UserError(`${name} has no branch ${baseBranch}. Name one that it has.`);
    const source = await this.#objects([head, base]);
    const { remote } = clone;
    const keeping = { name: itemName(this.pull), remote: this.checkout ? undefined : remote };
    return { source, branch: await this.#localBranch(), head, base, baseName: baseBranch, remote, repo: name, keeping };
  }

  /**
   * Pushes the commits made since `from`, on top of anything that someone else has pushed meanwhile, and lands them.
   * `rewritten` is for a rebased branch: it replaces exactly `from`. Throws `PushRefused`.
   */
  async publish(
    { work, unfinished }: Pick<Editor, 'work'> & Partial<Pick<Editor, 'unfinished'>>,
    { from, fold = false, rewritten = false }: { from: string; fold?: boolean; rewritten?: boolean },
  ): Promise<Delivered & { localBranch: string | undefined }> {
    const { log, progress } = this.services;
    const target = await this.#target();
    progress.stage(`Pushing ${target.branch}`);
    try {
      await this.requireWanted();
      const outcome = rewritten
        ? { ...(await push(work, target, from)), folded: false, replayed: false }
        : await publish(work, target, { from, fold });
      if (outcome.kind !== 'pushed') throw new PushRefused(outcome);
      if (outcome.replayed)
        log.warn(`Someone else pushed to ${target.branch} meanwhile. Our commits were put on top of theirs.`);
      await unfinished?.delivered();
      return { ...outcome, localBranch: await this.land({ work }) };
    } catch (error) {
      await unfinished?.keepFinished();
      throw error;
    }
  }

  /** With `--local`, moves the user's branch to the work, and gives the branch that has it. */
  async land({ work }: Pick<Editor, 'work'>): Promise<string | undefined> {
    if (!this.checkout) return undefined;
    const { branch, warning } = await land(work, this.checkout);
    if (warning) this.services.log.warn(warning);
    return branch;
  }

  async #target(): Promise<PushTarget> {
    const { pull, services } = this;
    if (!pull.headRepo)
      throw new UserError(`The fork behind ${itemName(pull)} was deleted, so it has no branch to push to.`);
    const { remote } = await services.githubClone(repoName(pull.headRepo));
    return { remote, branch: pull.headBranch, secrets: services.secrets };
  }

  /** The base repository has a fork's commits too. */
  async #objects(commits: string[]): Promise<Git> {
    const clone = await this.services.githubClone(repoName(this.pull.repo));
    await clone.fetch(commits).catch(explainAccess);
    return clone.git;
  }

  /** Someone else's fork may call its branch `main`, and the user's own `main` must not follow that. */
  async #localBranch(): Promise<string> {
    const { checkout, pull, services } = this;
    const { headRepo, headBranch } = pull;
    if (!checkout || !headRepo) return headBranch;
    const current = await checkout.branch();
    if (current && (await follows(services, checkout, current, pull))) return current;
    if (sameRepo(headRepo, pull.repo)) return headBranch;
    const origin = (await remoteRepos(services, checkout)).get('origin');
    if (origin && sameRepo(origin, headRepo)) return headBranch;
    return current && (await checkout.contains(pull.headSha)) && current !== pull.baseBranch
      ? current
      : `${headRepo.owner}/${headBranch}`;
  }
}

function requireOpen(pull: PullRequest): void {
  if (pull.state === 'open') return;
  const fix = pull.state === 'merged' ? 'Open a new one for further changes.' : 'Reopen it first.';
  throw new UserError(`${itemName(pull)} is ${pull.state}. ${fix}`);
}
