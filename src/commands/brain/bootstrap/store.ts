import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { acquireLock } from '../../../cache/lock.ts';
import { UserError } from '../../../core/errors.ts';
import type { FileSource } from '../../../core/files.ts';
import { sha256 } from '../../../core/hash.ts';
import type { Log } from '../../../core/log.ts';
import { directorySource } from '../../../knowledge/directory-source.ts';
import { readPages } from '../../../knowledge/page.ts';
import { withMarker } from '../../../pipeline/capture/edit.ts';
import { markerOf } from '../../../pipeline/capture/page.ts';
import type { Runtime } from '../../../pipeline/services.ts';
import { replaceFile } from '../../../system/write-file.ts';
import { type PageWrite, readState, STATE_DIRECTORY, STATE_FILE, type State } from './state.ts';

export const PAGES_SHOWN = `${STATE_DIRECTORY}/pages`;

/** Empty for a page that does not exist. */
export function hashOf(text: string | null | undefined): string {
  return typeof text === 'string' ? sha256(text) : '';
}

/** The state file and the pages beside it, held by one run at a time. */
export class Store {
  readonly files: FileSource;

  private constructor(
    private readonly directory: string,
    readonly state: State,
    private readonly log: Log,
  ) {
    this.files = directorySource(join(directory, 'pages'));
  }

  static async open({ cwd, log, signal, defer }: Runtime, repo: string): Promise<Store> {
    const directory = join(cwd, STATE_DIRECTORY);
    const onWait = (): void => log.info('Waiting for another bootstrap in this directory to finish.');
    await refuseLinks(cwd);
    defer(await acquireLock(join(directory, 'run'), { signal, onWait }));
    const store = new Store(directory, await readState(directory, repo), log);
    await replaceFile(join(directory, '.gitignore'), '*\n');
    await store.#writePending();
    return store;
  }

  /** The text of each of these pages that exists. One that cannot be read is never taken for deleted. */
  async read(paths = Object.keys(this.state.pages)): Promise<Map<string, string>> {
    const wanted = new Set(paths);
    const entries = (await this.files.list('')).filter(({ path }) => wanted.has(path));
    const pages = await readPages(this.files, entries, (path, problem) => {
      throw new UserError(`${PAGES_SHOWN}/${path} cannot be used: ${problem.replace(/^skipped: /, '')}`);
    });
    return new Map(pages.map(({ path, text }) => [path, text]));
  }

  /** The state goes first and carries the pages, so a run that is killed in between loses neither. */
  async save(writes: PageWrite[] = []): Promise<void> {
    if (writes.length > 0) this.state.pending = writes;
    await this.#writeState();
    await this.#writePending();
  }

  /** Moves away the files that the state does not list. Hidden ones belong to editors. */
  async setAsideUnlisted(): Promise<void> {
    for (const { path } of await this.files.list('')) {
      if (Object.hasOwn(this.state.pages, path) || posix.basename(path).startsWith('.')) continue;
      const orphan = await this.#orphanFor(path);
      await rename(join(this.directory, 'pages', path), join(this.directory, orphan));
      this.log.warn(`${PAGES_SHOWN}/${path} is not listed in ${STATE_FILE}, so it was moved to ${orphan}.`);
    }
  }

  async #writePending(): Promise<void> {
    const { pending } = this.state;
    if (!pending) return;
    const current = await this.read(pending.map(({ path }) => path));
    for (const { path, was, text } of pending) {
      const now = hashOf(current.get(path));
      const file = join(this.directory, 'pages', path);
      if (now === was) await (text === null ? rm(file, { force: true }) : replaceFile(file, text));
      else if (text !== null && now !== hashOf(text)) {
        const orphan = await this.#orphanFor(path);
        await replaceFile(join(this.directory, orphan), text);
        this.log.warn(`${PAGES_SHOWN}/${path} was edited meanwhile and stays. Its new version is in ${orphan}.`);
      }
    }
    this.state.pending = undefined;
    await this.#writeState();
  }

  #writeState(): Promise<void> {
    return replaceFile(join(this.directory, STATE_FILE), `${JSON.stringify(this.state, null, 2)}\n`);
  }

  async #orphanFor(path: string): Promise<string> {
    let orphan = `orphans/${path}`;
    for (let copy = 2; existsSync(join(this.directory, orphan)); copy++) orphan = `orphans/${path}.${copy}`;
    await mkdir(dirname(join(this.directory, orphan)), { recursive: true });
    return orphan;
  }
}

/** The folder can come with a checkout, and a link in it would send our writes elsewhere. */
async function refuseLinks(cwd: string): Promise<void> {
  const entries = await directorySource(cwd).list(STATE_DIRECTORY);
  const odd = entries.find(({ path, kind }) => kind !== 'file' || path === STATE_DIRECTORY);
  if (odd)
    throw new UserError(`${odd.path} is a ${odd.kind}, where brain bootstrap keeps its own files. Move it away.`);
}

/** At the top of a page, or right after its front matter. */
const MARKED = /^(---\n[\s\S]*?\n---\n)?\s*<!-- planwerk-agent: captured from (.*) -->(?:\n+|$)/;

export function unmarked(page: string): { text: string; source: string } {
  const [whole = '', frontMatter = '', source = ''] = MARKED.exec(page) ?? [];
  return { text: `${frontMatter && `${frontMatter}\n`}${page.slice(whole.length)}`, source };
}

/** A page that people wrote has no source, and gets no marker. */
export function marked(text: string, source: string): string {
  return source ? withMarker(text, markerOf(source)) : text;
}
