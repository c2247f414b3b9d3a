import { Conversation } from '../../github/comments.ts';
import { GitHubError } from '../../github/errors.ts';
import type { Shipping } from './context.ts';
import { keyOf, type SubIssue } from './graph.ts';
import { readState } from './state.ts';
import { HEADING, type Row, renderComment, type Summary, withoutOtherRepositories } from './summary.ts';

/** The one comment on the meta issue: progress, summary, and the state that a later run resumes from. */
export class Board implements Summary {
  ending: string | undefined;

  private constructor(
    private readonly shipping: Shipping,
    readonly rows: Row[],
    private readonly conversation: Conversation,
  ) {}

  static async read(shipping: Shipping, issues: SubIssue[]): Promise<Board> {
    const conversation = new Conversation(shipping.github, shipping.meta, 'issue');
    const comment = await conversation.find(isBoard);
    const records = new Map(readState(comment?.body ?? '')?.map((record) => [record.issue, record]));
    const rows = issues.map((issue): Row => {
      const key = keyOf(issue.ref);
      const record = records.get(key) ?? { issue: key, usd: 0 };
      const notes = issue.dropped ? ['It was closed without being done, which counts as delivered.'] : [];
      return { issue, status: issue.open ? 'waiting' : 'already merged', notes, record };
    });
    return new Board(shipping, rows, conversation);
  }

  get meta(): Summary['meta'] {
    return this.shipping.meta;
  }

  async post(): Promise<void> {
    const { meta, services } = this.shipping;
    const { redact } = services.secrets;
    // Before any escaping or cutting, which would hide a secret from the search.
    const rows = this.rows.map((row) => ({
      ...row,
      issue: { ...row.issue, title: redact(row.issue.title) },
      notes: row.notes.map(redact),
    }));
    const summary = withoutOtherRepositories({ meta, rows, ending: this.ending && redact(this.ending) });
    await this.conversation.put(renderComment(summary, services.version), isBoard);
  }

  /** Work that is paid for does not stop for a comment. */
  async update(): Promise<void> {
    await this.post().catch((error: unknown) => {
      if (!(error instanceof GitHubError)) throw error;
      this.shipping.services.log.warn(error.message);
    });
  }
}

function isBoard(body: string): boolean {
  return body.startsWith(HEADING);
}
