import { join, relative, resolve } from 'node:path';
import { messageOf, UserError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import { directorySource } from '../../knowledge/directory-source.ts';
import { loadPatterns } from '../../knowledge/patterns/load.ts';
import { nameKey } from '../../knowledge/patterns/pattern.ts';
import { slugOf } from '../../pipeline/capture/page.ts';
import type { Services } from '../../pipeline/services.ts';
import { createFile } from '../../system/write-file.ts';
import { defaultFolder } from './folder.ts';
import starter from './starter.md';

const MAX_NAME_CHARACTERS = 200;

export async function newPattern(services: Services, written: string, dir: string | undefined): Promise<void> {
  const name = oneLine(written);
  if (!slugOf(name) || name.length > MAX_NAME_CHARACTERS) {
    throw new UserError(`Name the pattern in a few words, such as "Queries go through the builder".`);
  }
  const folder = dir === undefined ? await defaultFolder(services) : resolve(services.cwd, dir);
  const shown = (path: string): string => relative(services.cwd, join(folder, path));
  const existing = await loadPatterns(
    [{ tier: 'source', label: '', files: directorySource(folder), dir: '' }],
    () => {},
  );
  const namesake = existing.find((pattern) => nameKey(pattern.name) === nameKey(name));
  if (namesake) throw new UserError(`${shown(namesake.path)} has that name already. Edit it, or choose another name.`);

  const file = `${slugOf(name)}.md`;
  const page = `# Review Pattern: ${name}\n\n${starter.trim()}\n`;
  const created = await createFile(join(folder, file), page).catch((error: unknown) => {
    throw new UserError(`${shown(file)} cannot be written (${messageOf(error)}). Name another folder with --dir.`);
  });
  if (!created) throw new UserError(`${shown(file)} exists. Edit it, or choose another name.`);
  services.print(`${shown(file)}\n`);
  services.log.info('Fill it in, then check it with `patterns lint` and `patterns backtest`.');
}
