import { lstatSync, readdirSync, readFileSync, readlinkSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode, messageOf, UserError } from '../core/errors.ts';
import { byteOrder, type FileEntry, type FileSource } from '../core/files.ts';

/** The files of a directory. It reads synchronously, which for many small files is several times faster. */
export function directorySource(root: string): FileSource {
  return {
    list: async (path: string): Promise<FileEntry[]> => explained(root, () => list(root, path)),
    read: async (entries: readonly FileEntry[]): Promise<Uint8Array[]> =>
      explained(root, () => entries.map((entry) => read(join(root, entry.path), entry.kind))),
  };
}

function list(root: string, path: string): FileEntry[] {
  const segments = path.split('/').filter((segment) => segment !== '' && segment !== '.');
  if (segments.includes('..') || segments.includes('.git')) return [];
  let stats = ifPresent(() => statSync(root));
  let reached = root;
  for (const segment of segments) {
    if (!stats?.isDirectory()) return [];
    reached = join(reached, segment);
    stats = ifPresent(() => lstatSync(reached));
  }
  return [...walk(root, segments.join('/'), stats)].sort((a, b) => byteOrder(a.path, b.path));
}

function* walk(root: string, path: string, stats: Stats | undefined): Generator<FileEntry> {
  if (stats?.isFile()) yield { path, kind: 'file', size: stats.size };
  if (stats?.isSymbolicLink()) yield { path, kind: 'symlink', size: stats.size };
  if (!stats?.isDirectory()) return;
  for (const name of readdirSync(join(root, path))) {
    if (name === '.git') continue;
    const child = path === '' ? name : `${path}/${name}`;
    yield* walk(root, child, lstatSync(join(root, child), { throwIfNoEntry: false }));
  }
}

/** As in git, the content of a symlink is the path that it points to. */
function read(path: string, kind: FileEntry['kind']): Uint8Array {
  return kind === 'symlink' ? readlinkSync(path, 'buffer') : readFileSync(path);
}

function ifPresent(stat: () => Stats): Stats | undefined {
  try {
    return stat();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}

function explained<T>(root: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new UserError(`cannot read ${root}: ${messageOf(error)}. Check that the path exists and is readable.`);
  }
}
