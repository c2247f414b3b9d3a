import { UserError } from '../../../core/errors.ts';
import { redactDeep } from '../../../core/redact.ts';
import { repoName } from '../../../core/references.ts';
import type { Analysis, Capture, Report } from '../../../core/report.ts';
import { plural } from '../../../core/text.ts';
import type { GitHub } from '../../../github/client.ts';
import { createComment, updateComment } from '../../../github/comments.ts';
import type { Comment } from '../../../github/conversation.ts';
import { GitHubError } from '../../../github/errors.ts';
import type { PullRequest } from '../../../github/pulls.ts';
import { createReview } from '../../../github/reviews.ts';
import { resolveThread } from '../../../github/threads.ts';
import { HOW_TO_SIGN_IN } from '../../../github/token.ts';
import type { Services } from '../../../pipeline/services.ts';
import type { ChangeSubject } from '../../../pipeline/subject/subject.ts';
import { renderReviewBody } from '../../../report/comment/inline.ts';
import { renderProposalComment } from '../../../report/comment/proposals.ts';
import { renderSummaryComment } from '../../../report/comment/summary.ts';
import type { PostOptions } from '../options.ts';
import type { HeadCode } from './head-code.ts';
import { openCode } from './open-code.ts';
import { type OwnComments, type OwnThread, Posted } from './posted.ts';
import { type Reconciled, reconcile } from './reconcile.ts';
import { inlineComments, MAX_THREADS_PER_RUN, outdatedThreads } from './threads.ts';
import { type Write, writeOnce } from './write-once.ts';

const PERMISSION = 'pull-requests: write';

/** An analysis, seen against the pull request as it is now. */
interface View extends Reconciled {
  comments: OwnComments;
  threads: OwnThread[];
  code: HeadCode;
}

type Reporter = (analysis: Analysis) => Report;

/** Each write starts from a fresh look at the pull request, since other runs and people write there too. */
export class Poster {
  readonly #codeByBaseline = new Map<string | undefined, HeadCode>();

  private constructor(
    private readonly services: Services,
    private readonly subject: ChangeSubject,
    private readonly pull: PullRequest,
    private readonly github: GitHub,
    private readonly posted: Posted,
    /** The summary's commit at a time when ours was the head, which makes it an older one. */
    private readonly older: string | undefined,
  ) {}

  /** Call it before spending anything: it fails if the pull request's comments cannot be read. */
  static async prepare(services: Services, subject: ChangeSubject): Promise<Poster> {
    const { pull } = subject;
    if (!pull) throw new UserError('Only the review of a pull request can be posted.');
    if (!(await services.token())) throw new UserError(`Posting a review needs a token: ${HOW_TO_SIGN_IN}.`);
    const github = await services.github();
    const posted = new Posted(github, pull, services.log);
    const { headSha, summary, stored } = await posted.comments();
    if (summary && !stored) services.log.warn(`The state in ${summary.url} cannot be read, so it starts afresh.`);
    return new Poster(services, subject, pull, github, posted, headSha === pull.headSha ? stored?.commit : undefined);
  }

  /** Adds the findings that are carried forward, and flags the dismissed ones. */
  async withHistory(analysis: Analysis): Promise<Analysis> {
    return (await this.#look(analysis)).analysis;
  }

  async postReview(analysis: Analysis, reportOf: Reporter, options: PostOptions): Promise<void> {
    this.services.progress.stage('Posting the review');
    const failure = options.inline ? await this.#postInline(analysis, reportOf).catch(unlessRefused) : undefined;
    if (failure) {
      const hint = failure.status === 422 ? ' If you have a pending review there, submit or discard it.' : '';
      this.services.log.warn(`${failure.message}${hint} The findings go into the summary only.`);
    }
    const view = await this.#postSummary(analysis, reportOf);
    // Outdated is relative to the head, about which an older commit's review knows nothing.
    if (options.resolveOutdated && view.comments.headSha === this.pull.headSha) await this.#resolveOutdated(view);
    if (failure && failure.status !== 422) throw failure;
  }

  async postProposals(capture: Capture, model: string | undefined): Promise<void> {
    if (capture.patterns.length + capture.memory.length === 0) return;
    const { version, log } = this.services;
    const body = renderProposalComment(repoName(this.pull.repo), capture, { command: 'review', version, model });
    await writeOnce(async (write) => {
      const comments = await this.posted.comments();
      if (this.#isSuperseded(comments)) return;
      log.info(`The proposals are at ${await this.#put(comments.proposals, body, write)}`);
    });
  }

  #postInline(analysis: Analysis, reportOf: Reporter): Promise<undefined> {
    const { log } = this.services;
    let sent: string | undefined;
    return writeOnce(async (write): Promise<undefined> => {
      const view = await this.#look(analysis);
      if (this.#isSuperseded(view.comments)) return;
      const wanted = inlineComments(reportOf(view.analysis).findings, view.entries, view.code.source.files);
      // A review is applied whole or not at all, so its first comment tells which.
      if (wanted.length === 0 || view.threads.some(({ comments }) => comments[0].body === sent)) return;
      const comments = wanted.slice(0, MAX_THREADS_PER_RUN);
      const commit = this.pull.headSha;
      sent = comments[0]?.body;
      const review = { commit, comments, body: renderReviewBody(comments.length, commit) };
      await write(() => createReview(this.github, this.pull, review));
      const rest = wanted.length - comments.length;
      log.info(`Posted ${plural(comments.length, 'inline comment')}${rest ? `, the most per run; ${rest} wait` : ''}.`);
    });
  }

  #postSummary(analysis: Analysis, reportOf: Reporter): Promise<View> {
    const { host, log, secrets } = this.services;
    return writeOnce(async (write) => {
      const view = await this.#look(analysis);
      const { summary, stored } = view.comments;
      if (this.#isSuperseded(view.comments)) {
        log.warn(
          `The pull request has moved on, and its summary is of ${stored?.commit.slice(0, 7)}. It stays as it is.`,
        );
        return view;
      }
      const body = renderSummaryComment({
        report: redactDeep(reportOf(view.analysis), secrets.redact),
        findings: view.analysis.findings,
        standings: view.entries,
        state: view.state,
        repoUrl: `${host.serverUrl}/${repoName(this.pull.repo)}`,
      });
      log.info(`The review is at ${await this.#put(summary, body, write)}`);
      return view;
    });
  }

  async #resolveOutdated(view: View): Promise<void> {
    const threads = outdatedThreads(view.threads, view);
    for (const thread of threads) await resolveThread(this.github, this.pull, thread);
    if (threads.length > 0) this.services.log.info(`Resolved ${plural(threads.length, 'outdated thread')}.`);
  }

  /** Returns the comment's URL. */
  async #put(existing: Comment | undefined, body: string, write: Write): Promise<string> {
    if (existing?.body === body) return existing.url;
    const { github, pull } = this;
    const { url } = await write(() =>
      existing
        ? updateComment(github, pull, existing.id, body, PERMISSION)
        : createComment(github, pull, body, PERMISSION),
    );
    return url;
  }

  async #look(analysis: Analysis): Promise<View> {
    // The comments come last, so that as little time as possible lies between reading the summary and writing it.
    const threads = await this.posted.threads();
    const comments = await this.posted.comments();
    const stored = this.#isSuperseded(comments) ? undefined : comments.stored;
    const code =
      this.#codeByBaseline.get(stored?.baseline) ??
      (await openCode(this.services, this.pull, await this.subject.open(), stored?.baseline));
    this.#codeByBaseline.set(stored?.baseline, code);
    return { ...(await reconcile(analysis, stored, threads, code)), comments, threads, code };
  }

  /** Whether the summary may be of a later commit than ours. */
  #isSuperseded({ headSha, stored }: OwnComments): boolean {
    const ours = this.pull.headSha;
    if (headSha === ours || !stored || stored.commit === ours) return false;
    return stored.commit === headSha || stored.commit !== this.older;
  }
}

/** After a refusal of the token or a spent rate limit, the summary would fail too. */
function unlessRefused(error: unknown): GitHubError {
  if (error instanceof GitHubError && (error.status === 422 || error.outcomeUnknown)) return error;
  throw error;
}
