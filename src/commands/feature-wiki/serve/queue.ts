import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, UserError } from '../../../core/errors.ts';
import { Database } from '../../../knowledge/search/sqlite.ts';

export const QUEUE_FILE = 'queue.sqlite';
const VERSION = 1;
const LOCK_WAIT_MS = 5000;
/** Node accepts one connection in each turn of its loop, so batching by turn would flush the disk for each. */
const BATCH_MS = 4;
const LISTED = 100;
const PENDING = "state in ('queued', 'paused', 'running')";
const LAST_POSITION = '(select coalesce(max(position), 0) + 1 from jobs)';

const SCHEMA = `
  create table if not exists jobs (
    id integer primary key,
    key text not null unique,
    kind text not null,
    subject text not null,
    position integer not null unique,
    state text not null default 'queued',
    attempts integer not null default 0,
    not_before integer not null default 0,
    redelivered integer not null default 0,
    note text not null default '',
    pages text not null default '[]',
    calls text not null default '[]',
    updated_at integer not null
  );
  create index if not exists jobs_by_state on jobs (state, position);
  pragma user_version = ${VERSION};`;

export interface NewJob {
  /** Jobs with the same key are one job. */
  key: string;
  kind: 'ingest' | 'digest';
  /** `owner/repo#123`, or a digest's date. */
  subject: string;
}

export interface Job extends Omit<NewJob, 'key'> {
  id: number;
  state: 'queued' | 'running' | 'paused' | 'done' | 'skipped' | 'failed';
  attempts: number;
  not_before: number;
  note: string;
  pages: string[];
  calls: { summary: string; failed: boolean }[];
  updated_at: number;
}

export type Ending = Pick<Job, 'state' | 'note'> & Partial<Pick<Job, 'attempts' | 'not_before' | 'pages'>>;

/** The server's jobs. Several processes may add to it; only the holder of the worker's lock takes from it. */
export class Queue {
  /** A start counts too: senders that were kept waiting arrive right after it. */
  lastAddedAt = Date.now();
  readonly #database: Database;
  #batch: { jobs: NewJob[]; stored: Promise<Pick<Job, 'id' | 'state'>[]> } | undefined;

  constructor(file: string) {
    try {
      this.#database = new Database(file, LOCK_WAIT_MS);
      const version = this.#database.rows<{ user_version: number }>('pragma user_version')[0]?.user_version;
      if (version && version !== VERSION)
        throw new UserError(
          `${file} is not in format ${VERSION}. If a later release wrote it, upgrade planwerk-agent.`,
        );
      this.#database.script('pragma journal_mode = wal; pragma synchronous = full');
      if (!version) this.#database.script(`begin immediate; ${SCHEMA} commit`);
    } catch (error) {
      if (error instanceof UserError) throw error;
      throw new UserError(
        `Could not open ${file}: ${messageOf(error)}. If it is damaged, move it away; \`feature-wiki backfill\` finds the merges it held.`,
      );
    }
  }

  /** Resolves once the job is on disk. All that arrive within BATCH_MS share a transaction. */
  async add(job: NewJob): Promise<Pick<Job, 'id' | 'state'>> {
    this.#batch ??= { jobs: [], stored: sleep(BATCH_MS).then(() => this.#storeBatch()) };
    const index = this.#batch.jobs.push(job) - 1;
    return (await this.#batch.stored)[index] as Job;
  }

  /** The oldest job, once it is due. Ingests wait for each other; a digest needs no model and may pass them. */
  next(now: number): Job | undefined {
    const oldest = (kind: string): Job[] => this.#select(`${PENDING} and kind like ? order by position limit 1`, kind);
    const isDue = (job: Job): boolean => job.not_before <= now;
    return oldest('%').find(isDue) ?? oldest('digest').find(isDue) ?? oldest('ingest').find(isDue);
  }

  start(id: number): void {
    this.#update(id, "state = 'running', attempts = attempts + 1, redelivered = 0, calls = '[]', note = ''");
  }

  recordCalls(id: number, calls: Job['calls']): void {
    this.#update(id, 'calls = ?', JSON.stringify(calls));
  }

  end(id: number, { state, note, attempts, not_before = 0, pages = [] }: Ending): void {
    // A delivery that came while the job ran may tell of a merge that the job did not see.
    const rerun = state === 'skipped' ? 'redelivered' : '0';
    this.#update(
      id,
      `state = iif(${rerun}, 'queued', ?), note = ?, attempts = coalesce(?, attempts), not_before = ?, pages = ?`,
      ...[state, note, attempts ?? null, not_before, JSON.stringify(pages)],
    );
  }

  /** Has a failed or waiting job run now. Returns whether there is one with this id. */
  retry(id: number): boolean {
    if (this.#select("id = ? and state in ('failed', 'paused', 'queued')", id).length === 0) return false;
    this.#release(`id = ${id} and state in ('failed', 'paused', 'queued')`);
    return true;
  }

  /** Puts an ingest that has ended at the back of the queue. */
  redo(id: number): void {
    const requeued = `state = 'queued', attempts = 0, not_before = 0, note = '', position = ${LAST_POSITION}`;
    if (this.find(id)?.state !== 'running') this.#update(id, requeued);
  }

  /** Returns whether there was such a job that is not running. */
  dismiss(id: number): boolean {
    return this.#database.rows("delete from jobs where id = ? and state != 'running' returning id", id).length > 0;
  }

  find(id: number): Job | undefined {
    return this.#select('id = ?', id)[0];
  }

  /** The job that holds the others up. */
  paused(): Job | undefined {
    return this.#select("state = 'paused' order by position limit 1")[0];
  }

  /** A new worker may have a new key or budget. */
  resume(): void {
    this.#release("state = 'paused'");
  }

  /** What is next, what has failed and what has ended last, up to 100 of each. */
  list(): Job[] {
    return [
      ...this.#select(`${PENDING} order by position limit ${LISTED}`),
      ...this.#select(`state = 'failed' order by position desc limit ${LISTED}`),
      ...this.#select(`+state in ('done', 'skipped') order by position desc limit ${LISTED}`),
    ];
  }

  counts(): Partial<Record<Job['state'], number>> {
    const rows = this.#database.rows<{ state: string; n: number }>('select state, count(*) n from jobs group by 1');
    return Object.fromEntries(rows.map(({ state, n }) => [state, n]));
  }

  close(): void {
    this.#database.close();
  }

  #storeBatch(): Pick<Job, 'id' | 'state'>[] {
    const jobs = this.#batch?.jobs ?? [];
    this.#batch = undefined;
    this.lastAddedAt = Date.now();
    this.#database.script('begin immediate');
    try {
      const stored = jobs.flatMap((job) => this.#store(job));
      this.#database.script('commit');
      return stored;
    } catch (error) {
      try {
        this.#database.script('rollback');
      } catch {
        // On a full disk, SQLite has rolled back already.
      }
      throw error;
    }
  }

  #store({ key, kind, subject }: NewJob): Pick<Job, 'id' | 'state'>[] {
    const again = "state in ('failed', 'skipped')";
    return this.#database.rows(
      `insert into jobs (key, kind, subject, updated_at, position) values (?, ?, ?, ?, ${LAST_POSITION})
       on conflict (key) do update set
         redelivered = 1,
         position = iif(state = 'skipped', excluded.position, position),
         attempts = iif(${again}, 0, attempts),
         state = iif(${again}, 'queued', state)
       returning id, state`,
      ...[key, kind, subject, this.lastAddedAt],
    );
  }

  #release(condition: string): void {
    this.#database.run(`update jobs set state = 'queued', attempts = 0, not_before = 0 where ${condition}`);
  }

  #update(id: number, assignments: string, ...values: (string | number | null)[]): void {
    this.#database.run(`update jobs set ${assignments}, updated_at = ? where id = ?`, ...values, Date.now(), id);
  }

  #select(condition: string, ...values: (string | number)[]): Job[] {
    const columns = 'id, kind, subject, state, attempts, not_before, note, pages, calls, updated_at';
    return this.#database
      .rows<Job & { pages: string; calls: string }>(`select ${columns} from jobs where ${condition}`, ...values)
      .map((row) => ({ ...(row as Job), pages: JSON.parse(row.pages), calls: JSON.parse(row.calls) }));
  }
}
