import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import { directorySource } from '../../knowledge/directory-source.ts';
import type { Services } from '../../pipeline/services.ts';
import { confirmDirtyTree, requireCheckout } from '../../pipeline/subject/local.ts';
import { replaceFile } from '../../system/write-file.ts';
import {
  filesOf,
  type PatternFile,
  type Placement,
  placeFiles,
  REPOSITORY_FOLDER,
  withReviewCategory,
} from './files.ts';
import type { Destination } from './run.ts';

const CATALOG_FOLDER = 'src/knowledge/catalog';

export async function localDestination(
  services: Services,
  { force, overwrite }: { force: boolean; overwrite: boolean },
): Promise<Destination> {
  const checkout = await requireCheckout(services, '--local');
  await confirmDirtyTree(services, checkout, { force, consequence: 'The patterns would be mixed in with them.' });
  return (pages) => writeFiles(services, checkout.root, filesOf(pages, REPOSITORY_FOLDER), overwrite);
}

export async function catalogDestination(services: Services, overwrite: boolean): Promise<Destination> {
  const { root } = await requireCheckout(services, '--to-catalog');
  if (!existsSync(join(root, CATALOG_FOLDER))) {
    throw new UserError(`--to-catalog works in a checkout of planwerk-agent, and ${root} has no ${CATALOG_FOLDER}.`);
  }
  return (pages) => {
    const recast = pages.map((page) => ({ ...page, text: withReviewCategory(page.text) }));
    return writeFiles(services, root, filesOf(recast, CATALOG_FOLDER), overwrite);
  };
}

async function writeFiles(
  services: Services,
  root: string,
  files: PatternFile[],
  overwrite: boolean,
): Promise<Placement> {
  const placement = await placeFiles(files, directorySource(root), () => overwrite);
  for (const { path, content } of placement.files) {
    await replaceFile(join(root, path), content);
    services.print(`Wrote ${oneLine(path)}\n`);
  }
  return placement;
}
