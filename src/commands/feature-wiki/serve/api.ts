import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { redactDeep } from '../../../core/redact.ts';
import type { WikiContext } from '../context.ts';
import { type Conversation, newConversation, openConversation } from '../conversations.ts';
import { readFeaturePages } from '../pages/feature-page.ts';
import { renderIndex } from '../pages/index-page.ts';
import { dateOf, isPageId } from '../pages/page-id.ts';
import { searchPages } from '../pages/search.ts';
import { HttpError, json, parseObject, type Reply, readBody } from './http.ts';
import type { Queue } from './queue.ts';
import { plainText, renderMarkdown } from './render.ts';

const HITS = 30;
const MAX_QUESTION_BYTES = 64 * 1024;

/** What the web page reads and does. */
export class Api {
  readonly #answering = new Set<string>();

  constructor(
    private readonly context: WikiContext,
    private readonly queue: Queue,
  ) {}

  pages(): Reply {
    const { store } = this.context;
    return json({ features: store.list('features'), digests: store.list('digests').reverse() });
  }

  async page(id: string): Promise<Reply> {
    const { store, services } = this.context;
    const stored = isPageId(id) ? await store.page(id) : undefined;
    const text = stored ?? (id === 'index' ? await this.#unwrittenIndex() : undefined);
    if (text === undefined) throw new HttpError(404, `There is no page ${id}.`);
    const markdown = services.secrets.redact(text);
    return json({ id, markdown, html: renderMarkdown(markdown, id) });
  }

  async search(query: URLSearchParams): Promise<Reply> {
    const { store, services } = this.context;
    const wanted = { text: query.get('q') ?? '', limit: HITS, digests: query.has('digests') };
    const hits = redactDeep(await searchPages(store, wanted, services), services.secrets.redact);
    return json({
      hits: hits.map((hit) => ({ ...hit, title: plainText(hit.title), excerpt: plainText(hit.excerpt) })),
    });
  }

  async ask(request: IncomingMessage): Promise<Reply> {
    const body = (await readBody(request, MAX_QUESTION_BYTES)).toString();
    const { question, conversation: id = '' } = parseObject<{ question: unknown; conversation: unknown }>(body);
    if (typeof question !== 'string' || typeof id !== 'string')
      throw new HttpError(400, 'Send {"question": "…"}, and for a follow-up "conversation": "<id>" too.');
    if (this.#answering.has(id)) throw new HttpError(409, 'This conversation is still waiting for an answer.');
    if (id) this.#answering.add(id);
    try {
      const conversation = id ? await openConversation(this.context.store, id) : newConversation();
      const { chatTurn } = await import('../chat.ts');
      await chatTurn(this.context, conversation, question);
      return shown(conversation);
    } finally {
      this.#answering.delete(id);
    }
  }

  async conversation(id: string): Promise<Reply> {
    return shown(await openConversation(this.context.store, id));
  }

  jobs(): Reply {
    return json({ counts: this.queue.counts(), jobs: this.queue.list() });
  }

  retry(id: number): Reply {
    if (!this.queue.retry(id)) throw new HttpError(409, `There is no failed or waiting job ${id}.`);
    return json({ job: id, state: 'queued' }, 202);
  }

  async startDigest(): Promise<Reply> {
    const subject = dateOf(this.context.now());
    const { id, state } = await this.queue.add({ key: `digest:${randomUUID()}`, kind: 'digest', subject });
    return json({ job: id, state }, 202);
  }

  async #unwrittenIndex(): Promise<string> {
    const { store } = this.context;
    return renderIndex(await readFeaturePages(store), store.list('digests'));
  }
}

function shown({ id, turns }: Conversation): Reply {
  return json({ id, turns: turns.map((turn) => ({ ...turn, html: renderMarkdown(turn.answer, 'index') })) });
}
