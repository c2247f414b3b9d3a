import { UserError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import { autosquash } from '../../git/work/commit.ts';
import { land } from '../../git/work/land.ts';
import { type PushTarget, publish, push } from '../../git/work/push.ts';
import type { Commit, Worktree } from '../../git/work/worktree.ts';
import { getIssue } from '../../github/issue.ts';
import type { Editor } from '../../pipeline/change/editor.ts';
import type { Lease } from '../../pipeline/lease.ts';
import type { Services } from '../../pipeline/services.ts';
import { Objection, watchForObjections } from '../../pipeline/subject/standing.ts';
import { newsOf, reread } from './news.ts';
import type { Situation } from './situation.ts';

/** Gets the work out of the throw-away checkout: to GitHub, or with `--local` to the user's repository until the end. */
export class WorkBranch {
  /** Undefined for work that stays on this machine. */
  readonly #target: PushTarget | undefined;
  /** The tip on GitHub when it was last seen. */
  #pushed: string | undefined;
  private readonly work: Worktree;

  private constructor(
    private readonly services: Services,
    private readonly situation: Situation,
    private readonly editor: Editor,
    /** Throws once the work is no longer wanted. */
    readonly requireWanted: () => Promise<void>,
    /** This commit and those before it may be someone else's, so they are never rewritten. */
    private floor: string,
  ) {
    const { github, branch } = situation;
    this.work = editor.work;
    this.#target = github && { remote: github.clone.remote, branch, secrets: services.secrets };
    this.#pushed = situation.tip;
  }

  static async open(
    services: Services,
    situation: Situation,
    editor: Editor,
    { lease, hasNote }: { lease: Lease; hasNote: boolean },
  ): Promise<WorkBranch> {
    const { issue, pull, label } = situation;
    const news = newsOf({ ...situation, ...(await reread(services, situation)) }, situation.state?.progress[0]?.heard);
    const answers = hasNote || news !== undefined;
    const requireNoObjection = pull && (await watchForObjections(services, pull.ref, { answers }));
    const requireWanted = async (): Promise<void> => {
      await lease.confirm();
      if (issue?.state === 'open' && (await getIssue(await services.github(), issue.ref)).state === 'closed')
        throw new Objection(`${label} was closed meanwhile, so the work stops.`);
      await requireNoObjection?.();
    };
    await requireNoObjection?.();
    await takeLocalCommits(situation, editor.work);
    return new WorkBranch(services, situation, editor, requireWanted, await editor.work.head());
  }

  async hasCommits(): Promise<boolean> {
    return (await this.work.commits()).length > 0;
  }

  tree(): Promise<string> {
    return this.work.objects.text(['rev-parse', 'HEAD^{tree}']);
  }

  /** The trees of the branch's own commits. */
  async trees(): Promise<Set<string>> {
    return new Set(
      (await this.work.objects.text(['log', '--format=%T', `${this.work.base}..HEAD`])).split('\n').filter(Boolean),
    );
  }

  /** During a session, so the files must stay as they are. What fails here is tried again when the stage ends. */
  async announce({ id, subject }: Commit): Promise<void> {
    this.services.print(`${id.slice(0, 7)} ${oneLine(subject)}\n`);
    if (this.situation.checkout || !this.#target) return;
    if (
      !(await this.requireWanted().then(
        () => true,
        () => false,
      ))
    )
      return;
    const outcome = await push(this.work, this.#target, this.#pushed ?? null);
    if (outcome.kind === 'pushed') this.#pushed = outcome.head;
  }

  /** Folds the corrections and puts the commits where a rerun finds them. */
  async save(): Promise<void> {
    const { checkout } = this.situation;
    if (!(await this.hasCommits())) return;
    await (checkout ? this.#keepLocally() : this.publish());
    await this.editor.unfinished.delivered();
  }

  async #keepLocally(): Promise<void> {
    await this.#spareOthersCommits();
    await autosquash(this.work);
    await this.#land();
  }

  /** Afterwards HEAD is the tip on GitHub, and includes whatever others have pushed. */
  async publish(): Promise<void> {
    if (!this.#target) return this.#keepLocally();
    await this.requireWanted();
    await this.#spareOthersCommits();
    const outcome = await publish(this.work, this.#target, { from: this.#pushed, fold: true });
    if (outcome.kind !== 'pushed') throw new UserError(outcome.message);
    this.#pushed = outcome.head;
    if (outcome.replayed || this.situation.checkout) this.floor = outcome.head;
    if (outcome.replayed)
      this.services.log.info(`Someone else pushed to ${this.situation.branch}. Ours follow their commits.`);
    await this.#land();
  }

  async #land(): Promise<void> {
    const landing = this.situation.checkout && (await land(this.work, this.situation.checkout));
    if (landing?.warning) this.services.log.warn(landing.warning);
  }

  async #spareOthersCommits(): Promise<void> {
    const { fixups } = this.work;
    for (const [fixup, target] of fixups) if (await this.work.isAncestor(target, this.floor)) fixups.delete(fixup);
  }
}

/** With `--local`, an earlier run's commits may be in the user's repository alone. */
async function takeLocalCommits({ checkout, branch, tip, base }: Situation, work: Worktree): Promise<void> {
  const local = await checkout?.commit(`refs/heads/${branch}`);
  if (!checkout || !local) return;
  await work.import(checkout.git, [local]);
  if (await work.isAncestor(local, await work.head())) return;
  if (tip && !(await work.isAncestor(tip, local))) {
    throw new UserError(`Your branch ${branch} and the one on GitHub have diverged. Merge them, or pass --no-resume.`);
  }
  await work.startBranch(branch, local);
  work.base = (await work.objects.optional(['merge-base', base.tip, local])) ?? work.base;
}
