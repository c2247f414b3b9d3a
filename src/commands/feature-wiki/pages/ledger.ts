import { existsSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { type ItemRef, repoName } from '../../../core/references.ts';
import { parseStored, type Store, type Writes } from './store.ts';

const VERSION = 1;
const FOLDER = '.ledger';

/** One merged pull request that has been ingested, whether or not it changed a page. */
export interface LedgerEntry {
  /** `owner/repo#123` */
  pull: string;
  title: string;
  merged_at: string;
  ingested_at: string;
  /** Empty for a chore. */
  pages: string[];
  reason: string;
  /** Paths, for telling which pages cite a file that is gone. A rename is in both. */
  added: string[];
  removed: string[];
}

/** A file each, so that looking one up stays cheap and two branches of a committed store merge. */
function pathOf({ repo, number }: ItemRef): string {
  return `${FOLDER}/${repoName(repo).toLowerCase()}/${number}.json`;
}

export function findInLedger(store: Store, pull: ItemRef): Promise<LedgerEntry | undefined> {
  return readEntry(store, pathOf(pull));
}

export function addToLedger(writes: Writes, pull: ItemRef, entry: LedgerEntry): void {
  writes.set(pathOf(pull), `${JSON.stringify({ version: VERSION, ...entry }, null, 2)}\n`);
}

/** It can then be ingested again. Its pages stay as they are. */
export function removeFromLedger(store: Store, pull: ItemRef): Promise<void> {
  return store.turn(() => rm(store.writable(pathOf(pull)), { force: true }));
}

/** In merge order. */
export async function readLedger(store: Store): Promise<LedgerEntry[]> {
  const folder = join(store.directory, FOLDER);
  const files = existsSync(folder) ? await readdir(folder, { recursive: true }) : [];
  const entries: LedgerEntry[] = [];
  for (const file of files.filter((name) => /\d\.json$/.test(name))) {
    const entry = await readEntry(store, `${FOLDER}/${file.replaceAll(sep, '/')}`);
    if (entry) entries.push(entry);
  }
  return entries.sort((a, b) => Date.parse(a.merged_at) - Date.parse(b.merged_at));
}

async function readEntry(store: Store, path: string): Promise<LedgerEntry | undefined> {
  const text = await store.file(path);
  return text === undefined ? undefined : parseStored<LedgerEntry>(text, join(store.directory, path), VERSION);
}
