import { readUnchecked } from '../../cache/entry.ts';
import { listClones, listEntries, removeAll, type Stored, type StoredEntry } from '../../cache/inventory.ts';
import { UserError } from '../../core/errors.ts';
import { sum } from '../../core/group.ts';
import { formatBytes, plural, renderJson } from '../../core/text.ts';
import type { Runtime } from '../../pipeline/services.ts';
import { renderEntry, renderList, renderStats } from './render.ts';

export async function showStats({ directories: { cache }, print }: Runtime): Promise<void> {
  const [results, sessions, clones] = await Promise.all([
    listEntries(cache, 'results'),
    listEntries(cache, 'sessions'),
    listClones(cache),
  ]);
  print(renderStats(cache, { results, sessions, clones }, Date.now()));
}

export async function listCache(
  { directories, print, log }: Runtime,
  options: { sessions: boolean; json: boolean },
): Promise<void> {
  const level = options.sessions ? 'sessions' : 'results';
  const entries = await listEntries(directories.cache, level);
  if (options.json) print(renderJson(entries.map(({ path: _, ...entry }) => entry)));
  else if (entries.length > 0) print(renderList(entries, Date.now()));
  else log.info(`The cache holds no ${level}.`);
}

export async function inspectEntry({ directories, print }: Runtime, written: string): Promise<void> {
  const key = written.toLowerCase().replace(/\.json$/, '');
  const [entry, ...others] = (await bothLevels(directories.cache))
    .flat()
    .filter((candidate) => key && candidate.key.startsWith(key));
  if (!entry)
    throw new UserError(`No cache entry has the key "${written}". \`planwerk-agent cache list\` shows the keys.`);
  if (others.length > 0) throw new UserError(`${others.length + 1} keys start with "${written}". Give more of it.`);
  if (entry.state === 'damaged') {
    throw new UserError(
      `The cache entry ${entry.key} is damaged and will not be reused. \`planwerk-agent cache prune\` removes it.`,
    );
  }
  print(renderEntry(entry, (await readUnchecked(entry.path))?.payload, Date.now()));
}

/** Clones and the mirror stay. */
export async function clearCache({ directories, print }: Runtime, command: string | undefined): Promise<void> {
  const [results, sessions] = await bothLevels(
    directories.cache,
    (entry) => command === undefined || entry.command === command,
  );
  await removeAll([...results, ...sessions]);
  print(
    `Removed ${plural(results.length, 'result')} and ${plural(sessions.length, 'session')}${command ? ` of ${command}` : ''}.\n`,
  );
}

export async function pruneCache(
  { directories, print }: Runtime,
  options: { maxAge: number; dryRun: boolean },
): Promise<void> {
  const isOld = ({ writtenAt }: Stored): boolean =>
    options.maxAge > 0 && Date.now() - writtenAt.getTime() > options.maxAge;
  const [results, sessions] = await bothLevels(directories.cache, (entry) => isOld(entry) || entry.state === 'damaged');
  const clones = (await listClones(directories.cache)).filter(isOld);
  const all = [...results, ...sessions, ...clones];
  if (!options.dryRun) await removeAll(all);
  const what = `${plural(results.length, 'result')}, ${plural(sessions.length, 'session')} and ${plural(clones.length, 'clone')}`;
  print(`${options.dryRun ? 'Would remove' : 'Removed'} ${what} (${formatBytes(sum(all, ({ bytes }) => bytes))}).\n`);
}

async function bothLevels(
  root: string,
  wanted: (entry: StoredEntry) => boolean = () => true,
): Promise<[StoredEntry[], StoredEntry[]]> {
  return [(await listEntries(root, 'results')).filter(wanted), (await listEntries(root, 'sessions')).filter(wanted)];
}
