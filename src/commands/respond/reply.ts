import { UserError } from '../../core/errors.ts';
import { truncate } from '../../core/text.ts';
import type { GitHub } from '../../github/client.ts';
import { type Comment, Conversation, MAX_BODY_CHARACTERS } from '../../github/comments.ts';
import { editReply, type ReviewThread, readThreads, replyToThread } from '../../github/threads.ts';
import type { Services } from '../../pipeline/services.ts';
import { type ReplyState, readReply, replyMarker } from '../../report/comment/reply.ts';
import { renderFooter } from '../../report/footer.ts';
import { inline, paragraphs, prose } from '../../report/markdown-text.ts';
import { lastMoments } from '../../system/time-limit.ts';
import type { Mention } from './event.ts';

const UPDATE_MS = 5000;
const MAX_SHOWN_STAGES = 12;
const MAX_ANSWER_CHARACTERS = MAX_BODY_CHARACTERS - 1000;

/** The one comment that answers a mention. It shows the stages until it is the answer. */
export class Reply {
  readonly #stages: string[] = [];
  #writing: Promise<void> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;
  #ours: Comment | undefined;

  private constructor(
    private readonly services: Services,
    private readonly mention: Mention,
    /** Those beside the mention: of its thread, or of the conversation. */
    readonly comments: Comment[],
    readonly thread: ReviewThread | undefined,
  ) {
    this.#ours = comments.findLast(({ ours, body }) => ours && this.#answers(body));
  }

  static async find(services: Services, mention: Mention): Promise<Reply> {
    const github = await services.github();
    if (mention.place !== 'thread')
      return new Reply(services, mention, await conversationOf(github, mention).read(), undefined);
    const threads = await readThreads(github, mention.item);
    const thread = threads.find(({ comments }) => comments.some(({ id }) => id === mention.id));
    if (!thread) throw new UserError('The comment with the mention has been deleted.');
    return new Reply(services, mention, thread.comments, thread);
  }

  /** How an earlier delivery of this mention left it. */
  get earlier(): ReplyState | undefined {
    return readReply(this.#ours?.body ?? '')?.state;
  }

  /** A token that cannot comment fails here, before anything is spent. */
  async begin(): Promise<void> {
    await this.#write(await this.services.github(), this.#progress(), 'working');
  }

  stage(name: string): void {
    this.#stages.push(name);
    const update = async (): Promise<void> => this.#write(await this.services.github(), this.#progress(), 'working');
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.#writing = this.#writing.then(update).catch((error: Error) => this.services.log.debug(error.message));
    }, UPDATE_MS).unref();
  }

  /** `answer` is Markdown. It is written even when the run is being stopped. */
  async end(state: 'done' | 'failed', answer: string, facts: string): Promise<void> {
    clearTimeout(this.#timer);
    await this.#writing;
    const github = await this.services.github();
    // Cutting Markdown could leave a code block open, and so turn what follows into markup.
    const fitting = answer.length > MAX_ANSWER_CHARACTERS ? prose(truncate(answer, MAX_ANSWER_CHARACTERS / 8)) : answer;
    const text = paragraphs(fitting, [facts, this.#logLink()].filter(Boolean).join(' '));
    await this.#write(this.services.signal.aborted ? github.until(lastMoments()) : github, text, state);
  }

  #progress(): string {
    const stages = this.#stages.slice(-MAX_SHOWN_STAGES);
    const list = stages.map((name, index) => `- [${index < stages.length - 1 ? 'x' : ' '}] ${inline(name)}`);
    return paragraphs(`Working on it. ${this.#logLink()}`.trim(), list.join('\n'));
  }

  #logLink(): string {
    const { env, host } = this.services;
    const { owner, name } = this.mention.item.repo;
    const run = env.GITHUB_RUN_ID ?? '';
    return /^\d+$/.test(run) ? `[The run's log](${host.serverUrl}/${owner}/${name}/actions/runs/${run})` : '';
  }

  #answers(body: string): boolean {
    return readReply(body)?.to === this.mention.anchor;
  }

  async #write(github: GitHub, text: string, state: ReplyState): Promise<void> {
    const { services, mention, thread } = this;
    const footer = renderFooter({ label: 'Reply by', command: 'respond', version: services.version, model: undefined });
    const body = paragraphs(services.secrets.redact(text), footer, replyMarker(mention.anchor, state));
    if (!thread) {
      const conversation = conversationOf(github, mention, this.#ours ? [this.#ours] : []);
      this.#ours = await conversation.put(body, (other) => this.#answers(other));
    } else if (!this.#ours || !(await editReply(github, mention.item, this.#ours.id, body))) {
      this.#ours = await replyToThread(github, mention.item, thread, body);
    }
  }
}

function conversationOf(github: GitHub, { item, place }: Mention, known?: Comment[]): Conversation {
  return new Conversation(github, item, place === 'issue' ? 'issue' : 'pullRequest', known);
}
