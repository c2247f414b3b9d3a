import { redactDeep } from '../../../core/redact.ts';
import { repoName } from '../../../core/references.ts';
import type { Analysis, Capture, Report } from '../../../core/report.ts';
import { plural } from '../../../core/text.ts';
import type { Comment } from '../../../github/comments.ts';
import { GitHubError } from '../../../github/errors.ts';
import { createReview, type NewReview } from '../../../github/reviews.ts';
import { resolveThread } from '../../../github/threads.ts';
import { untilSettled, type Write } from '../../../github/write-once.ts';
import { withLease } from '../../../pipeline/lease.ts';
import type { Services } from '../../../pipeline/services.ts';
import { renderReviewBody } from '../../../report/comment/inline.ts';
import { renderOverflow } from '../../../report/comment/overflow.ts';
import { renderProposalComment } from '../../../report/comment/proposals.ts';
import { renderSummaryComment } from '../../../report/comment/summary.ts';
import type { PostOptions } from '../options.ts';
import type { History, View } from './history.ts';
import { inlineComments, MAX_THREADS_PER_RUN, outdatedThreads } from './threads.ts';

type Reporter = (analysis: Analysis) => Report;

/** Each write starts from a fresh look at the pull request, since other runs and people write there too. */
export class Poster {
  constructor(
    private readonly services: Services,
    private readonly history: History,
  ) {}

  async postReview(analysis: Analysis, reportOf: Reporter, options: PostOptions): Promise<void> {
    this.services.progress.stage('Posting the review');
    const failure = options.inline ? await this.#postInline(analysis, reportOf).catch(unlessRefused) : undefined;
    if (failure) {
      const hint = failure.status === 422 ? ' If you have a pending review there, submit or discard it.' : '';
      this.services.log.warn(`${failure.message}${hint} The findings go into the summary only.`);
    }
    const view = await this.#postSummary(analysis, reportOf);
    // Outdated is relative to the head, about which an older commit's review knows nothing.
    if (options.resolveOutdated && view.comments.headSha === this.history.pull.headSha)
      await this.#resolveOutdated(view);
    if (failure && failure.status !== 422) throw failure;
  }

  async postProposals(capture: Capture, model: string | undefined): Promise<void> {
    if (capture.patterns.length + capture.memory.length === 0) return;
    const { history, services } = this;
    const by = { command: 'review', version: services.version, model };
    const body = renderProposalComment(repoName(history.pull.repo), capture, by);
    await this.#alone(async (write) => {
      const comments = await history.posted.comments();
      if (history.isSuperseded(comments)) return;
      services.log.info(`The proposals are at ${await this.#put(comments.proposals, body, write)}`);
    });
  }

  #postInline(analysis: Analysis, reportOf: Reporter): Promise<undefined> {
    const { log } = this.services;
    const refused = new Set<string>();
    let before: number | undefined;
    return this.#alone(async (write): Promise<undefined> => {
      const view = await this.history.look(analysis);
      if (this.history.isSuperseded(view.comments)) return;
      before ??= view.threads.length;
      // What an attempt with a lost answer has posted counts too.
      let posted = view.threads.length - before;
      let wanted = inlineComments(reportOf(view.analysis).findings, view.entries, view.code.source.files);
      while (wanted.length > 0 && posted < MAX_THREADS_PER_RUN) {
        wanted = wanted.filter(({ path }) => !refused.has(path));
        posted += await this.#review(wanted.splice(0, MAX_THREADS_PER_RUN - posted), refused, write);
      }
      const rest = wanted.length > 0 ? `, the most per run; ${wanted.length} wait` : '';
      if (posted > 0) log.info(`Posted ${plural(posted, 'inline comment')}${rest}.`);
    });
  }

  /** GitHub refuses a whole review for one file whose diff it does not show, and does not say which. Gives the count. */
  async #review(comments: NewReview['comments'], refused: Set<string>, write: Write): Promise<number> {
    if (comments.length === 0) return 0;
    const { pull } = this.history;
    const github = await this.services.github();
    const review = { commit: pull.headSha, comments, body: renderReviewBody(comments.length, pull.headSha) };
    try {
      await write(() => createReview(github, pull, review));
      return comments.length;
    } catch (error) {
      if (!(error instanceof GitHubError) || error.status !== 422 || /pending review|too quickly/i.test(error.message))
        throw error;
      const [path = '', ...others] = new Set(comments.map((comment) => comment.path));
      if (others.length === 0) {
        refused.add(path);
        this.services.log.warn(`${error.message} The findings in ${path} go into the summary only.`);
        return 0;
      }
      const half = new Set(others.slice(Math.floor(others.length / 2)));
      const post = (inHalf: boolean): Promise<number> =>
        this.#review(
          comments.filter((comment) => half.has(comment.path) === inHalf),
          refused,
          write,
        );
      return (await post(false)) + (await post(true));
    }
  }

  #postSummary(analysis: Analysis, reportOf: Reporter): Promise<View> {
    const { host, log, secrets } = this.services;
    return this.#alone(async (write) => {
      const view = await this.history.look(analysis);
      const { summary, stored, overflow: earlier } = view.comments;
      if (this.history.isSuperseded(view.comments)) {
        log.warn(
          `The pull request has moved on, and its summary is of ${stored?.commit.slice(0, 7)}. It stays as it is.`,
        );
        return view;
      }
      const { body, overflow } = renderSummaryComment({
        report: redactDeep(reportOf(view.analysis), secrets.redact),
        findings: view.analysis.findings,
        standings: view.entries,
        state: view.state,
        repoUrl: `${host.serverUrl}/${repoName(this.history.pull.repo)}`,
      });
      for (const [index, part] of overflow.entries()) await this.#put(earlier.get(index + 1), part, write);
      log.info(`The review is at ${await this.#put(summary, body, write)}`);
      for (const [part, comment] of earlier) {
        if (part > overflow.length) await this.#put(comment, renderOverflow(part, []), write);
      }
      return view;
    });
  }

  async #resolveOutdated(view: View): Promise<void> {
    const threads = outdatedThreads(view.threads, view);
    for (const thread of threads) await resolveThread(await this.services.github(), this.history.pull, thread);
    if (threads.length > 0) this.services.log.info(`Resolved ${plural(threads.length, 'outdated thread')}.`);
  }

  /** Only a run that has something to write takes the lease, and it then looks again. */
  async #alone<T>(attempt: (write: Write) => Promise<T>): Promise<T> {
    const wantsToWrite = new Error();
    try {
      return await attempt(() => Promise.reject(wantsToWrite));
    } catch (error) {
      if (error !== wantsToWrite) throw error;
    }
    const { repo, number } = this.history.pull;
    const claim = { repo, key: `review-${number}`, doing: 'posting a review there', wait: true };
    return withLease(this.services, claim, () => untilSettled(attempt));
  }

  /** Returns the comment's URL. */
  async #put(existing: Comment | undefined, body: string, write: Write): Promise<string> {
    if (existing?.body === body) return existing.url;
    return (await write(() => this.history.posted.conversation.write(body, existing))).url;
  }
}

/** After a refusal of the token or a spent rate limit, the summary would fail too. */
function unlessRefused(error: unknown): GitHubError {
  if (error instanceof GitHubError && (error.status === 422 || error.outcomeUnknown)) return error;
  throw error;
}
