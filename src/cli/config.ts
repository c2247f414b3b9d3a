import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Prices } from '../claude/prices.ts';
import { UserError } from '../core/errors.ts';
import type { Workspace } from '../pipeline/workspace.ts';

export const CONFIG_FILE = '.planwerk/config.yaml';
const MISSPELLED_FILE = '.planwerk/config.yml';

export interface Config {
  /** By dotted key: one text, or a list's items. */
  values: ReadonlyMap<string, string[]>;
  prices: Prices;
}

export const NO_CONFIG: Config = { values: new Map(), prices: new Map() };

export async function loadConfig(workspace: Workspace): Promise<Config> {
  const bytes = await workspace.readFile(CONFIG_FILE);
  if (bytes) return (await import('./config-parse.ts')).parseConfig(bytes, workspace.describe(CONFIG_FILE));
  if (await workspace.readFile(MISSPELLED_FILE)) {
    throw new UserError(
      `${workspace.describe(MISSPELLED_FILE)} is not read under that name. Rename it to config.yaml.`,
    );
  }
  return NO_CONFIG;
}

/** The config file of a folder above `cwd` in the same checkout. It is not read, which its author may not expect. */
export function configAbove(cwd: string): string | undefined {
  let found: string | undefined;
  for (let folder = cwd; !existsSync(join(folder, '.git')); folder = dirname(folder)) {
    const parent = dirname(folder);
    if (parent === folder) return undefined;
    if (existsSync(join(parent, CONFIG_FILE))) found ??= join(parent, CONFIG_FILE);
  }
  return found;
}
