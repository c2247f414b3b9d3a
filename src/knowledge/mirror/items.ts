import { readFileSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Item, ItemKind } from '../../github/history/model.ts';
import { parseItem } from './item-file.ts';
import { ITEM_FOLDERS, ifMissing } from './layout.ts';

/** Relative to the mirror, such as `issues/12.md`. */
export function itemFile({ kind, number }: Pick<Item, 'kind' | 'number'>): string {
  return `${ITEM_FOLDERS[kind]}/${number}.md`;
}

export async function itemFiles(directory: string, kind: ItemKind): Promise<string[]> {
  const folder = ITEM_FOLDERS[kind];
  const names = (await readdir(join(directory, folder)).catch(ifMissing)) ?? [];
  return names.filter((name) => /^\d+\.md$/.test(name)).map((name) => `${folder}/${name}`);
}

/** Called for thousands of small files, where waiting for the thread pool took longer than the work. */
export async function readItem(directory: string, file: string): Promise<Item> {
  // Lets signals and the progress bar through.
  await setImmediate();
  return parseItem(readFileSync(join(directory, file), 'utf8'));
}
