import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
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

export async function readItem(directory: string, file: string): Promise<Item> {
  return parseItem(await readFile(join(directory, file), 'utf8'));
}
