import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import pLimit from 'p-limit';
import { sha256 } from '../../../core/hash.ts';
import { redactDeep } from '../../../core/redact.ts';
import { parseItemRef, repoName } from '../../../core/references.ts';
import { stampOf } from '../../../knowledge/search/corpus.ts';
import type { WikiContext } from '../context.ts';
import { type FeaturePage, parseFeaturePage } from '../pages/feature-page.ts';
import { renderIndex } from '../pages/index-page.ts';
import { findInLedger, removeFromLedger } from '../pages/ledger.ts';
import { dateOf, FOLDERS, isPageId } from '../pages/page-id.ts';
import { searchPages } from '../pages/search.ts';
import { HttpError, json, parseObject, type Reply, readBody } from './http.ts';
import { Questions } from './questions.ts';
import type { Queue } from './queue.ts';
import { plainText, renderMarkdown } from './render.ts';

const HITS = 30;
const MAX_HITS = 1000;
const MAX_QUESTION_BYTES = 64 * 1024;

/** What the web page reads and does. */
export class Api {
  readonly #questions: Questions;
  #features: { revision: string; pages: Promise<FeaturePage[]> } | undefined;

  constructor(
    private readonly context: WikiContext,
    private readonly queue: Queue,
  ) {
    this.#questions = new Questions(context);
  }

  /** Small, since every open page keeps asking for it. */
  status(): Reply {
    return json({ revision: this.#revision(), paused: this.queue.paused()?.note });
  }

  async pages(): Promise<Reply> {
    const { store, services } = this.context;
    const titles = (await this.#featurePages()).map(({ id, title }) => [id, plainText(services.secrets.redact(title))]);
    return json({
      features: store.list('features'),
      digests: store.list('digests').reverse(),
      titles: Object.fromEntries(titles),
    });
  }

  async page(id: string): Promise<Reply> {
    const { store, services } = this.context;
    // The stored index knows nothing of pages that were added or removed by hand.
    const text =
      id === 'index'
        ? renderIndex(await this.#featurePages(), store.list('digests'))
        : isPageId(id) && (await store.page(id));
    if (typeof text !== 'string') throw new HttpError(404, `There is no page ${id}.`);
    const markdown = services.secrets.redact(text);
    return json({ id, markdown, html: renderMarkdown(markdown, id) });
  }

  async search(query: URLSearchParams): Promise<Reply> {
    const { store, services } = this.context;
    const limit = Math.min(Number(/^[1-9]\d*$/.exec(query.get('limit') ?? '') ?? HITS), MAX_HITS);
    const wanted = { text: query.get('q') ?? '', limit, digests: query.has('digests') };
    const { hits, ...about } = redactDeep(await searchPages(store, wanted, services), services.secrets.redact);
    return json({
      hits: hits.map((hit) => ({ ...hit, title: plainText(hit.title), excerpt: plainText(hit.excerpt) })),
      ...about,
    });
  }

  async ask(request: IncomingMessage): Promise<Reply> {
    const body = (await readBody(request, MAX_QUESTION_BYTES)).toString();
    const {
      question,
      conversation = '',
      wait,
    } = parseObject<Record<'question' | 'conversation' | 'wait', unknown>>(body);
    if (typeof question !== 'string' || typeof conversation !== 'string')
      throw new HttpError(400, 'Send {"question": "…"}, and for a follow-up "conversation": "<id>" too.');
    const { id, answered } = await this.#questions.ask(conversation, question);
    if (wait !== false) await answered;
    return json(await this.#questions.show(id), wait === false ? 202 : 200);
  }

  async conversations(): Promise<Reply> {
    return json({ conversations: await this.#questions.list() });
  }

  async conversation(id: string): Promise<Reply> {
    return json(await this.#questions.show(id));
  }

  cancel(id: string): Promise<Reply> {
    this.#questions.cancel(id);
    return this.conversation(id);
  }

  async jobs(): Promise<Reply> {
    const { store, services } = this.context;
    const jobs = this.queue.list().map(async (job) => {
      if (job.kind !== 'ingest') return job;
      const pull = parseItemRef(job.subject, 'pull', services.host);
      // `validate` names a damaged entry. Here it only costs the title.
      const entry = await findInLedger(store, pull).catch(() => undefined);
      return {
        ...job,
        title: entry?.title,
        url: `${services.host.serverUrl}/${repoName(pull.repo)}/pull/${pull.number}`,
      };
    });
    return json({ counts: this.queue.counts(), jobs: await Promise.all(jobs) });
  }

  retry(id: number): Reply {
    if (!this.queue.retry(id)) throw new HttpError(409, `There is no failed or waiting job ${id}.`);
    return json({ job: id, state: 'queued' }, 202);
  }

  async redo(id: number): Promise<Reply> {
    const { store, services } = this.context;
    const job = this.queue.find(id);
    if (job?.kind !== 'ingest' || job.state !== 'done') throw new HttpError(409, `There is no finished ingest ${id}.`);
    await removeFromLedger(store, parseItemRef(job.subject, 'pull', services.host));
    this.queue.redo(id);
    return json({ job: id, state: 'queued' }, 202);
  }

  dismiss(id: number): Reply {
    if (!this.queue.dismiss(id)) throw new HttpError(409, `There is no job ${id}, or it is running.`);
    return json({ job: id, state: 'dismissed' });
  }

  async startDigest(): Promise<Reply> {
    const subject = dateOf(this.context.now());
    const { id, state } = await this.queue.add({ key: `digest:${randomUUID()}`, kind: 'digest', subject });
    return json({ job: id, state }, 202);
  }

  /** Changes with any page, whoever wrote it. */
  #revision(): string {
    const { store } = this.context;
    const ids = FOLDERS.flatMap((folder) => store.list(folder));
    return sha256(ids.map((id) => id + stampOf(`${store.directory}/${id}.md`)).join());
  }

  #featurePages(): Promise<FeaturePage[]> {
    const { store } = this.context;
    const revision = this.#revision();
    // A page that cannot be read is still listed, and says why when it is opened.
    const read = (id: string): Promise<FeaturePage> =>
      store
        .page(id)
        .catch(() => '')
        .then((text) => parseFeaturePage(id, text ?? ''));
    if (this.#features?.revision !== revision)
      this.#features = { revision, pages: pLimit(16).map(store.list('features'), read) };
    return this.#features.pages;
  }
}
