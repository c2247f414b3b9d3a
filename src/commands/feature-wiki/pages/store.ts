import { constants, existsSync, lstatSync, readdirSync } from 'node:fs';
import { mkdir, readFile, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { hasCode, UserError } from '../../../core/errors.ts';
import type { Log } from '../../../core/log.ts';
import { replaceFile } from '../../../system/write-file.ts';
import { type Folder, isPageId, requirePageId } from './page-id.ts';

const JOURNAL_VERSION = 1;
const LEDGER_FILE = /^\.ledger\/[\w-]+\/(?!\.\.?\/)[\w.-]+\/\d+\.json$/;

/** File contents by path within the store. */
export type Writes = Map<string, string>;

export function storeDirectory(cwd: string, env: NodeJS.ProcessEnv): string {
  return resolve(cwd, env.CODEBASE_WIKI_DIR || '.agent-serve/wiki');
}

/** The feature wiki's files. Pages and the ledger can be committed to git; `.local/` ignores itself. */
export class Store {
  private constructor(
    readonly directory: string,
    private readonly context: { log: Log; signal: AbortSignal },
  ) {}

  /** Finishes the writes of a run that was killed halfway through them. */
  static async open(directory: string, context: { log: Log; signal: AbortSignal }): Promise<Store> {
    const store = new Store(directory, context);
    if (existsSync(store.#journal)) await store.turn(async () => {});
    return store;
  }

  /** A path for what belongs to this machine alone, such as the search index or the queue. */
  async local(name: string): Promise<string> {
    const folder = join(this.directory, '.local');
    if (!existsSync(join(folder, '.gitignore'))) {
      await mkdir(this.directory, { recursive: true });
      await mkdir(folder, { recursive: true, mode: 0o700 });
      await replaceFile(join(folder, '.gitignore'), '*\n');
    }
    return join(folder, name);
  }

  /** Page ids, in order. Symlinks and files with other names are not pages. */
  list(folder: Folder): string[] {
    const path = join(this.directory, folder);
    const entries = existsSync(path) ? readdirSync(path, { withFileTypes: true }) : [];
    const pages = entries.filter((entry) => entry.isFile() && entry.name.endsWith('.md'));
    return pages
      .map(({ name }) => `${folder}/${name.slice(0, -3)}`)
      .filter(isPageId)
      .sort();
  }

  page(id: string): Promise<string | undefined> {
    return this.file(`${requirePageId(id)}.md`);
  }

  /** With `\n` line ends and no byte order mark; undefined when it is missing. */
  async file(path: string): Promise<string | undefined> {
    const absolute = join(this.directory, path);
    try {
      const bytes = await readFile(absolute, { flag: constants.O_RDONLY | constants.O_NOFOLLOW });
      return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
    } catch (error) {
      if (hasCode(error, 'ENOENT')) return undefined;
      if (hasCode(error, 'ELOOP')) throw new UserError(`${absolute} is a symbolic link. Make it a plain file.`);
      if (hasCode(error, 'ERR_ENCODING_INVALID_ENCODED_DATA'))
        throw new UserError(`${absolute} is not UTF-8. Save it as UTF-8.`);
      throw error;
    }
  }

  /**
   * One writer at a time, so that two merges cannot each create the same feature. What `work` puts in `writes` lands
   * together when it returns, and not at all if it throws.
   */
  async turn<T>(work: (writes: Writes) => Promise<T>): Promise<T> {
    const { acquireLock } = await import('../../../cache/lock.ts');
    const onWait = (): void => this.context.log.info('Waiting for another run that is writing to the feature wiki.');
    const release = await acquireLock(await this.local('writer'), { signal: this.context.signal, onWait });
    try {
      await this.#applyJournal();
      const writes: Writes = new Map();
      const result = await work(writes);
      if (writes.size > 0) {
        for (const path of writes.keys()) this.writable(path);
        await replaceFile(this.#journal, JSON.stringify({ version: JOURNAL_VERSION, files: [...writes] }));
        await this.#applyJournal();
      }
      return result;
    } finally {
      await release();
    }
  }

  /** A store that is committed to git could be given a symlink that leads out of it. */
  writable(path: string): string {
    if (!LEDGER_FILE.test(path) && !(path.endsWith('.md') && isPageId(path.slice(0, -3)))) {
      throw new UserError(`The feature wiki has no place for ${JSON.stringify(path)}.`);
    }
    return path.split('/').reduce((parent, name) => {
      const absolute = join(parent, name);
      if (!lstatSync(absolute, { throwIfNoEntry: false })?.isSymbolicLink()) return absolute;
      throw new UserError(`${absolute} is a symbolic link, so nothing was written. Replace it with what it points to.`);
    }, this.directory);
  }

  /** Once this file exists, the turn has happened. */
  get #journal(): string {
    return join(this.directory, '.local/journal.json');
  }

  async #applyJournal(): Promise<void> {
    if (!existsSync(this.#journal)) return;
    const journal = parseStored<{ files: [string, string][] }>(
      await readFile(this.#journal, 'utf8'),
      this.#journal,
      JOURNAL_VERSION,
    );
    const draftFolder = join(this.directory, '.local');
    for (const [path, text] of journal.files) await replaceFile(this.writable(path), text, { draftFolder });
    await rm(this.#journal);
  }
}

/** A JSON file of ours, or an error that names it. */
export function parseStored<T>(text: string, file: string, version: number): T {
  let value: { version?: unknown } | null;
  try {
    value = JSON.parse(text);
  } catch {
    throw new UserError(`${file} is damaged. Restore it, or delete it.`);
  }
  if (value?.version === version) return value as T;
  throw new UserError(`${file} is not in format ${version}. If a later release wrote it, upgrade planwerk-agent.`);
}
