import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Progress } from '../../core/log.ts';
import type { RepoRef } from '../../core/references.ts';
import type { GitHub } from '../../github/client.ts';
import { fetchItems } from '../../github/history/items.ts';
import { listItems } from '../../github/history/listing.ts';
import type { ListedItem } from '../../github/history/model.ts';
import { renderItem, updatedAtOf } from './item-file.ts';
import { itemFile, itemFiles } from './items.ts';
import { remove, writePrivate } from './write.ts';

export interface SyncTarget {
  github: GitHub;
  repo: RepoRef;
  directory: string;
  progress: Progress;
}

export interface ItemsSynced {
  cursor: string | undefined;
  listed: number;
  fetched: number;
  removed: number;
  issues: number;
  pulls: number;
  /** How many more GitHub counts than it lists, as it may for hidden spam. */
  unlisted: number;
}

/** A busy repository never stands still. What the last round misses is newer than the cursor. */
const MAX_ROUNDS = 3;
/** GitHub's times are whole seconds, so a copy made right after an update can miss a second one. Allows for clock skew. */
const SETTLED_MS = 60_000;

/**
 * Brings the item files up to date. A deleted or transferred item is in no listing of changes, and shows only in the
 * count. When that is off, everything is listed, and only what differs is fetched.
 */
export async function syncItems(
  target: SyncTarget,
  { cursor, unlisted = 0 }: { cursor?: string; unlisted?: number },
): Promise<ItemsSynced> {
  const since = cursor && Date.parse(cursor) > 0 ? cursor : undefined;
  const changes = await catchUp(target, since);
  if (!since || changes.unlisted === unlisted) return changes;
  const all = await catchUp(target, undefined);
  return { ...all, fetched: changes.fetched + all.fetched };
}

/**
 * Looks again for what changed meanwhile. The files themselves say what is done, so an interrupted run loses one batch
 * at most. Without `since`, it also removes what GitHub no longer lists.
 */
async function catchUp(target: SyncTarget, since: string | undefined): Promise<ItemsSynced> {
  const { github, repo, directory, progress } = target;
  const listed = new Set<string>();
  const fetched = new Set<string>();
  let cursor = since;
  let removed = 0;
  let counted = 0;
  for (let round = 1; round <= MAX_ROUNDS; round++) {
    progress.stage('Listing issues and pull requests');
    const { items, newest, total } = await listItems(github, repo, { since: cursor, onPage: progress.advance });
    counted = total;
    if (!cursor) removed += await removeAllBut(directory, items);
    const stale = items.filter((item) => !isCurrent(directory, item, round === 1 ? SETTLED_MS : -Infinity));
    const updated = items.filter(({ updatedAt }) => !cursor || Date.parse(updatedAt) > Date.parse(cursor));
    for (const { id } of [...updated, ...stale]) listed.add(id);
    for (const id of await download(target, stale)) fetched.add(id);
    cursor = newest ?? cursor;
    if (updated.length === 0) break;
  }
  const issues = (await itemFiles(directory, 'issue')).length;
  const pulls = (await itemFiles(directory, 'pull')).length;
  const unlisted = counted - issues - pulls;
  return { cursor, listed: listed.size, fetched: fetched.size, removed, issues, pulls, unlisted };
}

function isCurrent(directory: string, item: ListedItem, settledMs: number): boolean {
  const file = join(directory, itemFile(item));
  const updated = Date.parse(item.updatedAt);
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats || stats.mtimeMs - updated < settledMs) return false;
  return Date.parse(updatedAtOf(readFileSync(file, 'utf8')) ?? '') >= updated;
}

async function download({ github, repo, directory, progress }: SyncTarget, stale: ListedItem[]): Promise<string[]> {
  const ids: string[] = [];
  progress.stage('Fetching issues and pull requests');
  progress.advance(0, stale.length);
  for await (const batch of fetchItems(github, repo, stale)) {
    await Promise.all(batch.map((item) => writePrivate(join(directory, itemFile(item)), renderItem(item))));
    ids.push(...batch.map(({ id }) => id));
    progress.advance(ids.length, stale.length);
  }
  return ids;
}

/** Resolves to how many it removed. */
async function removeAllBut(directory: string, items: ListedItem[]): Promise<number> {
  const kept = new Set(items.map(itemFile));
  const files = [...(await itemFiles(directory, 'issue')), ...(await itemFiles(directory, 'pull'))];
  const gone = files.filter((file) => !kept.has(file));
  for (const file of gone) await remove(join(directory, file));
  return gone.length;
}
