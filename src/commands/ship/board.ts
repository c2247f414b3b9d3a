import { createComment, type PostedComment, updateComment } from '../../github/comments.ts';
import { GitHubError } from '../../github/errors.ts';
import { type IssueComment, listIssueComments } from '../../github/issue-comments.ts';
import { writeOnce } from '../../github/issue-write.ts';
import type { Shipping } from './context.ts';
import { keyOf, type SubIssue } from './graph.ts';
import type { Row } from './row.ts';
import { readState } from './state.ts';
import { HEADING, renderComment, type Summary, withoutOtherRepositories } from './summary.ts';

const PERMISSION = 'issues: write';

/** The one comment on the meta issue: progress, summary, and the state that a later run resumes from. */
export class Board implements Summary {
  ending: string | undefined;
  #comment: PostedComment | undefined;

  private constructor(
    private readonly shipping: Shipping,
    readonly rows: Row[],
    comment: PostedComment | undefined,
  ) {
    this.#comment = comment;
  }

  static async read(shipping: Shipping, issues: SubIssue[]): Promise<Board> {
    const comment = await findComment(shipping);
    const records = new Map(readState(comment?.body ?? '')?.map((record) => [record.issue, record]));
    const rows = issues.map((issue): Row => {
      const key = keyOf(issue.ref);
      const record = records.get(key) ?? { issue: key, usd: 0 };
      const notes = issue.dropped ? ['It was closed without being done, which counts as delivered.'] : [];
      return { issue, status: issue.open ? 'waiting' : 'already merged', notes, record };
    });
    return new Board(shipping, rows, comment);
  }

  get meta(): Summary['meta'] {
    return this.shipping.meta;
  }

  async post(): Promise<void> {
    const { github, meta, services } = this.shipping;
    const { redact } = services.secrets;
    // Before any escaping or cutting, which would hide a secret from the search.
    const rows = this.rows.map((row) => ({
      ...row,
      issue: { ...row.issue, title: redact(row.issue.title) },
      notes: row.notes.map(redact),
    }));
    const summary = withoutOtherRepositories({ meta, rows, ending: this.ending && redact(this.ending) });
    const body = renderComment(summary, services.version);
    if (this.#comment && (await this.#replace(this.#comment, body))) return;
    this.#comment = await writeOnce(
      () => createComment(github, meta, body, PERMISSION),
      () => findComment(this.shipping),
    );
  }

  /** Work that is paid for does not stop for a comment. */
  async update(): Promise<void> {
    await this.post().catch((error: unknown) => {
      if (!(error instanceof GitHubError)) throw error;
      this.shipping.services.log.warn(error.message);
    });
  }

  /** False when someone deleted the comment. */
  async #replace({ id }: PostedComment, body: string): Promise<boolean> {
    const { github, meta } = this.shipping;
    try {
      await writeOnce(
        () => updateComment(github, meta, id, body, PERMISSION),
        async () => undefined,
      );
      return true;
    } catch (error) {
      if (error instanceof GitHubError && error.status === 404) return false;
      throw error;
    }
  }
}

async function findComment({ github, meta }: Shipping): Promise<IssueComment | undefined> {
  return (await listIssueComments(github, meta)).findLast(({ ours, body }) => ours && body.startsWith(HEADING));
}
