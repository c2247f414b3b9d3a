import { type ChangedFile, linesOf } from '../../core/change.ts';
import { memoized } from '../../core/once.ts';
import type { Draft } from '../../findings/anchor.ts';
import type { Tree } from '../../git/tree.ts';
import { type Exclusion, exclusionByName, findExclusions } from './exclusions.ts';
import type { Package } from './lock-files.ts';
import type { PassOptions, Scope } from './scope.ts';

export interface MachineWritten {
  excluded: Exclusion[];
  /** What their summaries give away. */
  drafts: Draft[];
}

const MAX_LOCK_BYTES = 32 * 2 ** 20;

const machineWrittenIn = memoized(findMachineWritten);

export async function excludedBy({ diffExclusions }: PassOptions, scope: Scope): Promise<MachineWritten> {
  return diffExclusions ? machineWrittenIn(scope) : { excluded: [], drafts: [] };
}

/**
 * The lock, vendored and generated files that are summarised instead of read. A name alone hides nothing: a new file
 * is read, unless it is a real lock file, or joins the base's vendored code while a lock file changes.
 */
async function findMachineWritten({ files, rules, head, base }: Scope): Promise<MachineWritten> {
  const candidates = await findExclusions(files, rules);
  if (!base) return { excluded: candidates, drafts: [] };
  const byPath = new Map(files.map((file) => [file.path, file]));
  const updatesLock = files.some(({ path, status }) => status === 'modified' && exclusionByName(path) === 'lockfile');
  const found: MachineWritten = { excluded: [], drafts: [] };
  for (const { path, reason } of candidates) {
    const file = byPath.get(path);
    if (!file) continue;
    const lock = reason === 'lockfile' ? await compareLocks(file, base, head) : undefined;
    const isVendored = reason === 'vendored' && updatesLock && (await base.list(vendorFolderOf(path))).length > 0;
    if (lock === 'broken' || (file.status === 'added' && !lock && !isVendored)) continue;
    found.excluded.push({ path, reason, summary: lock?.summary ?? describeSize(file) });
    found.drafts.push(...(lock?.drafts ?? []));
  }
  return found;
}

function vendorFolderOf(path: string): string {
  const folders = path.split('/').map((_, index, names) => names.slice(0, index + 1).join('/'));
  return folders.find((folder) => exclusionByName(`${folder}/`) === 'vendored') ?? folders.at(-2) ?? path;
}

async function compareLocks(
  file: ChangedFile,
  base: Tree,
  head: Tree,
): Promise<{ summary: string; drafts: Draft[] } | 'broken' | undefined> {
  const { describeUpdates, findTampering, readLockFile } = await import('./lock-files.ts');
  const read = async (tree: Tree, path: string): Promise<Package[] | undefined> => {
    const entry = await tree.find(path);
    if (!entry || entry.size > MAX_LOCK_BYTES) return undefined;
    return readLockFile(path, new TextDecoder().decode((await tree.read([entry]))[0]));
  };
  const [before, after] = await Promise.all([read(base, file.previousPath ?? file.path), read(head, file.path)]);
  if (!after) return before && file.status !== 'deleted' ? 'broken' : undefined;
  return { summary: describeUpdates(before ?? [], after), drafts: findTampering(file, before ?? [], after) };
}

function describeSize(file: ChangedFile): string {
  const count = (wanted: string): number => linesOf(file).filter(({ kind }) => kind === wanted).length;
  return file.hunks.length > 0 ? `${file.status}, +${count('added')} -${count('removed')} lines` : file.status;
}
