// Reads what earlier runs left on a pull request.
import type { Log } from '../../../core/log.ts';
import type { ItemRef } from '../../../core/references.ts';
import { fingerprintOf } from '../../../findings/fingerprint.ts';
import type { GitHub } from '../../../github/client.ts';
import { type Comment, Conversation } from '../../../github/comments.ts';
import { GitHubError } from '../../../github/errors.ts';
import { writeAccessChecker } from '../../../github/permissions.ts';
import { type ReviewThread, readThreads } from '../../../github/threads.ts';
import { readDataBlock } from '../../../report/comment/data-block.ts';
import { readInlineComment } from '../../../report/comment/inline.ts';
import { readOverflow } from '../../../report/comment/overflow.ts';
import { isProposalComment } from '../../../report/comment/proposals.ts';
import type { StoredReview, Tracked } from '../../../report/comment/state.ts';
import { isSummaryComment } from '../../../report/comment/summary.ts';
import type { Place } from './head-code.ts';

export interface OwnThread extends ReviewThread {
  tracked: Tracked;
  /** Someone else with write access resolved it. */
  dismissed: boolean;
  /** The account that we post as resolved it, and is a person with write access: they did it, or an earlier run. */
  resolvedByUs?: boolean;
}

export interface OwnComments {
  headSha: string;
  summary: Comment | undefined;
  stored: StoredReview | undefined;
  proposals: Comment | undefined;
  /** By part, from 1. */
  overflow: Map<number, Comment>;
}

export class Posted {
  readonly conversation: Conversation;
  readonly #hasWriteAccess: (login: string) => Promise<boolean>;
  readonly #unknown = new Set<string>();

  constructor(
    private readonly github: GitHub,
    private readonly pull: ItemRef,
    private readonly log: Log,
  ) {
    this.conversation = new Conversation(github, pull, 'pullRequest');
    this.#hasWriteAccess = writeAccessChecker(github, pull.repo);
  }

  async comments(): Promise<OwnComments> {
    const ours = (await this.conversation.read()).filter((comment) => comment.ours);
    const summary = ours.findLast(({ body }) => isSummaryComment(body));
    const stored = summary && readDataBlock(summary.body, fingerprintOf);
    const overflow = new Map<number, Comment>();
    const keys = new Set(stored?.open.map(({ key }) => key));
    for (const comment of ours) {
      const { part, open = [] } = readOverflow(comment.body) ?? {};
      if (part) overflow.set(part, comment);
      if (stored?.overflow) stored.open.push(...open.filter(({ key }) => !keys.has(key) && keys.add(key)));
    }
    return {
      headSha: this.conversation.headSha,
      summary,
      stored,
      overflow,
      proposals: ours.findLast(({ body }) => isProposalComment(body)),
    };
  }

  async threads(): Promise<OwnThread[]> {
    const own: OwnThread[] = [];
    for (const thread of await readThreads(this.github, this.pull)) {
      const [{ ours, body, author }] = thread.comments;
      const tracked = ours && readInlineComment(body, placeOfThread(thread));
      if (!tracked) continue;
      const by = thread.resolved ? thread.resolvedBy : undefined;
      const byMaintainer = by !== undefined && !by.endsWith('[bot]') && (await this.#isMaintainer(by));
      own.push({
        ...thread,
        tracked,
        dismissed: byMaintainer && by !== author,
        resolvedByUs: byMaintainer && by === author,
      });
    }
    return own;
  }

  /** Anyone may comment on a public repository, but only those who may write to it may ask who else can. */
  async #isMaintainer(login: string): Promise<boolean> {
    try {
      return await this.#hasWriteAccess(login);
    } catch (error) {
      if (!(error instanceof GitHubError) || error.status !== 403) throw error;
      if (!this.#unknown.has(login)) this.log.warn(`${error.message} Threads that ${login} resolved dismiss nothing.`);
      this.#unknown.add(login);
      return false;
    }
  }
}

export function placeOfThread({ path, lines, side }: ReviewThread): Place {
  return { file: path, line: lines?.first, line_end: lines?.last, side: side === 'LEFT' ? 'base' : undefined };
}
