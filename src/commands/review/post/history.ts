import { UserError } from '../../../core/errors.ts';
import type { Analysis } from '../../../core/report.ts';
import { withUnchecked } from '../../../findings/verdict.ts';
import { Tree } from '../../../git/tree.ts';
import type { PullRequest } from '../../../github/pulls.ts';
import { HOW_TO_SIGN_IN } from '../../../github/token.ts';
import type { Environment } from '../../../pipeline/prove/environment.ts';
import type { Proven } from '../../../pipeline/prove/prover.ts';
import type { FollowUp, Ruling } from '../../../pipeline/review/follow-up.ts';
import type { Services } from '../../../pipeline/services.ts';
import type { ChangeSubject } from '../../../pipeline/subject/subject.ts';
import type { HeadCode } from './head-code.ts';
import { openCode } from './open-code.ts';
import { type OwnComments, type OwnThread, Posted } from './posted.ts';
import { type Reconciled, type RunProof, reconcile } from './reconcile.ts';

/** An analysis, seen against the pull request as it is now. */
export interface View extends Reconciled {
  comments: OwnComments;
  threads: OwnThread[];
  code: HeadCode;
}

const LOST_STATE = {
  what: 'Some findings of the last review',
  reason: 'A comment that held them was deleted. Go through the last report, then run again.',
};

/** What earlier reviews left on a pull request. */
export class History {
  readonly #codeByBaseline = new Map<string | undefined, HeadCode>();
  readonly #rulings = new Map<string, Ruling | undefined>();

  private constructor(
    private readonly services: Services,
    private readonly subject: ChangeSubject,
    readonly pull: PullRequest,
    readonly posted: Posted,
    private readonly followUp: FollowUp,
    private readonly environment: (() => Promise<Environment>) | undefined,
    readonly proven: Proven[],
    /** The summary's commit at a time when ours was the head, which makes it an older one. */
    private readonly older: string | undefined,
  ) {}

  /** Call it before spending anything: it fails if the pull request's comments cannot be read. */
  static async open(
    services: Services,
    subject: ChangeSubject,
    followUp: FollowUp,
    environment?: () => Promise<Environment>,
  ): Promise<History> {
    const { pull } = subject;
    if (!pull) throw new UserError('Only the review of a pull request can be posted.');
    if (!(await services.token())) throw new UserError(`Posting a review needs a token: ${HOW_TO_SIGN_IN}.`);
    const posted = new Posted(await services.github(), pull, services.log);
    const { headSha, summary, stored } = await posted.comments();
    if (summary && !stored) services.log.warn(`The state in ${summary.url} cannot be read, so only its threads count.`);
    return new History(
      services,
      subject,
      pull,
      posted,
      followUp,
      environment,
      stored?.open.flatMap(({ proof, ...tracked }) => (proof ? { ...tracked, ...proof } : [])) ?? [],
      headSha === pull.headSha ? stored?.commit : undefined,
    );
  }

  /** Adds the findings that are carried forward, and flags the dismissed ones. Each look reads GitHub anew. */
  async look(analysis: Analysis): Promise<View> {
    // The comments come last, so that as little time as possible lies between reading the summary and writing it.
    const threads = await this.posted.threads();
    const comments = await this.posted.comments();
    const stored = this.isSuperseded(comments) ? undefined : comments.stored;
    const code =
      this.#codeByBaseline.get(stored?.baseline) ??
      (await openCode(this.services, this.pull, await this.subject.open(), stored?.baseline));
    this.#codeByBaseline.set(stored?.baseline, code);
    const known = withUnchecked(analysis, comments.overflow.size < (stored?.overflow ?? 0) ? [LOST_STATE] : []);
    return {
      ...(await reconcile(known, stored, threads, code, this.#askOnce, this.#runProof)),
      comments,
      threads,
      code,
    };
  }

  /** Whether the summary may be of a later commit than ours. */
  isSuperseded({ headSha, stored }: OwnComments): boolean {
    const ours = this.pull.headSha;
    if (headSha === ours || !stored || stored.commit === ours) return false;
    return stored.commit === headSha || stored.commit !== this.older;
  }

  readonly #runProof: RunProof = async (file, proof) => {
    if (!this.environment) return undefined;
    const { runProof } = await import('../../../pipeline/prove/follow.ts');
    const environment = await this.environment();
    return runProof(environment, new Tree(environment.setting.base.git, this.pull.headSha), file, proof);
  };

  readonly #askOnce: FollowUp = async (questions) => {
    const unasked = questions.filter(({ key }) => !this.#rulings.has(key));
    const rulings = unasked.length > 0 ? await this.followUp(unasked) : undefined;
    for (const { key } of unasked) this.#rulings.set(key, rulings?.get(key));
    return new Map([...this.#rulings].flatMap(([key, ruling]) => (ruling ? [[key, ruling]] : [])));
  };
}
