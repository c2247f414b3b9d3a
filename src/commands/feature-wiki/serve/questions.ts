import { messageOf } from '../../../core/errors.ts';
import type { WikiContext } from '../context.ts';
import { type Conversation, listConversations, newConversation, openConversation } from '../conversations.ts';
import { HttpError } from './http.ts';
import { renderMarkdown } from './render.ts';

const LISTED = 50;

interface Asked {
  conversation: Conversation;
  question: string;
  cancelling: AbortController;
  /** Why it got no answer. */
  error?: string;
}

/** Questions are answered here and not within a request, so that an answer outlives the page that asked. */
export class Questions {
  /** By conversation: its last question, until that has an answer. */
  readonly #open = new Map<string, Asked>();

  constructor(private readonly context: WikiContext) {}

  async ask(id: string, question: string): Promise<{ id: string; answered: Promise<void> }> {
    const conversation = id ? await this.#find(id) : newConversation();
    if (this.#isWaiting(conversation.id)) throw new HttpError(409, 'This conversation is still waiting for an answer.');
    const asked: Asked = { conversation, question, cancelling: new AbortController() };
    this.#open.set(conversation.id, asked);
    const { signal } = asked.cancelling;
    const answered = import('../chat.ts')
      .then(({ chatTurn }) => chatTurn({ ...this.context, cancelled: signal }, conversation, question))
      .then(() => void this.#open.delete(conversation.id));
    answered.catch((error: unknown) => {
      asked.error ??= this.context.services.secrets.redact(messageOf(error));
    });
    return { id: conversation.id, answered };
  }

  cancel(id: string): void {
    const asked = this.#open.get(id);
    if (!asked || asked.error) return;
    asked.error = 'The question was cancelled.';
    asked.cancelling.abort(new HttpError(409, asked.error));
  }

  async show(written: string): Promise<object> {
    const { id, turns } = await this.#find(written);
    const asked = this.#open.get(id);
    return {
      id,
      turns: turns.map((turn) => ({ ...turn, html: renderMarkdown(turn.answer, 'index') })),
      unanswered: asked && { question: asked.question, error: asked.error },
    };
  }

  /** Newest first, by their first question. */
  async list(): Promise<{ id: string; question: string; waiting: boolean }[]> {
    const waiting = [...this.#open].filter(([id]) => this.#isWaiting(id)).reverse();
    const stored = (await listConversations(this.context.store)).filter(({ id }) => !this.#isWaiting(id));
    return [
      ...waiting.map(([id, { conversation, question }]) => ({
        id,
        question: conversation.turns[0]?.question ?? question,
        waiting: true,
      })),
      ...stored.map(({ id, turns }) => ({ id, question: turns[0]?.question ?? '', waiting: false })),
    ].slice(0, LISTED);
  }

  #isWaiting(id: string): boolean {
    return this.#open.has(id) && !this.#open.get(id)?.error;
  }

  async #find(id: string): Promise<Conversation> {
    return this.#open.get(id)?.conversation ?? openConversation(this.context.store, id);
  }
}
