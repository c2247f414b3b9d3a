import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { hasCode } from '../core/errors.ts';
import { sum } from '../core/group.ts';
import { type Entry, isIntact, isOfKnownVersion, isSound, readUnchecked } from './entry.ts';
import { clonesDirectory, entryFile, environmentsDirectory, type Level, levelDirectory } from './layout.ts';

export interface Stored {
  path: string;
  bytes: number;
  writtenAt: Date;
}

export interface StoredEntry extends Stored {
  key: string;
  command: string;
  subject: string;
  /** Only an intact entry is reused. `outdated`: a result that the next run rebuilds. `foreign`: a later release's. */
  state: 'intact' | 'outdated' | 'foreign' | 'damaged';
}

/** Newest first. Only files named like entries count, since PLANWERK_CACHE_DIR may hold anything else. */
export async function listEntries(root: string, level: Level): Promise<StoredEntry[]> {
  const entries: StoredEntry[] = [];
  for (const name of await namesIn(levelDirectory(root, level))) {
    const key = /^([0-9a-f]{32})\.json$/.exec(name)?.[1];
    const entry = key && (await describeEntry(root, level, key));
    if (entry) entries.push(entry);
  }
  return entries.sort((a, b) => b.writtenAt.getTime() - a.writtenAt.getTime());
}

/** With the prepared environments. Their `writtenAt` is when they were last used. */
export async function listClones(root: string): Promise<Stored[]> {
  const pathsIn = async (directory: string, form: RegExp): Promise<string[]> =>
    (await namesIn(directory)).flatMap((name) => (form.test(name) ? join(directory, name) : []));
  const paths = [
    ...(await pathsIn(clonesDirectory(root), /-[0-9a-f]{12}\.git(\.new-\w+)?$/)),
    ...(await pathsIn(environmentsDirectory(root), /^[0-9a-f]{32}$/)),
  ];
  return Promise.all(
    paths.map(async (path) => {
      const files = (await readdir(path, { recursive: true, withFileTypes: true })).filter((file) => file.isFile());
      const sizes = await Promise.all(
        files.map((file) => stat(join(file.parentPath, file.name)).catch(() => undefined)),
      );
      return {
        path,
        bytes: sum(sizes, (size) => (size?.isFile() ? size.size : 0)),
        writtenAt: (await stat(path)).mtime,
      };
    }),
  );
}

export async function removeAll(items: Stored[]): Promise<void> {
  for (const { path } of items) await rm(path, { recursive: true, force: true });
}

async function describeEntry(root: string, level: Level, key: string): Promise<StoredEntry | undefined> {
  const path = entryFile(root, level, key);
  const file = await stat(path).catch(() => undefined);
  if (!file) return undefined;
  const entry = await readUnchecked(path);
  // Another tool's file.
  if (entry && entry.version === undefined) return undefined;
  const writtenAt = Date.parse(entry?.writtenAt ?? '');
  return {
    path,
    key,
    state: stateOf(entry, level),
    bytes: file.size,
    writtenAt: Number.isNaN(writtenAt) ? file.mtime : new Date(writtenAt),
    command: String(entry?.command ?? 'unknown'),
    subject: String(entry?.subject ?? ''),
  };
}

function stateOf(entry: Partial<Entry<unknown>> | undefined, level: Level): StoredEntry['state'] {
  if (entry && !isOfKnownVersion(entry)) return 'foreign';
  if (!entry || !isIntact(entry)) return 'damaged';
  return level === 'results' && !isSound(entry) ? 'outdated' : 'intact';
}

function namesIn(directory: string): Promise<string[]> {
  return readdir(directory).catch((error: unknown) => {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return [];
    throw error;
  });
}
