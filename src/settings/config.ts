import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { UserError } from '../core/errors.ts';
import type { Workspace } from '../pipeline/workspace.ts';
import type { Config } from './config-parse.ts';

const NAMES = ['.planwerk/config.yaml', '.planwerk/config.yml'];

export const NO_CONFIG: Config = { values: new Map(), prices: new Map(), project: { env: {} } };

/** The nearest config file, from the working directory up to the root of its checkout. */
export async function loadConfig(workspace: Workspace): Promise<Config> {
  for (const folder of foldersUpFrom(workspace.cwd)) {
    const files = NAMES.map((name) => join(folder, name));
    const contents = await Promise.all(files.map((file) => workspace.readFile(file)));
    if (contents.every(Boolean)) throw new UserError(`There is both ${files.join(' and ')}. Keep one.`);
    const found = contents.findIndex(Boolean);
    const [file, bytes] = [files[found], contents[found]];
    if (!file || !bytes) continue;
    return { ...(await import('./config-parse.ts')).parseConfig(bytes, workspace.describe(file), folder), file };
  }
  return NO_CONFIG;
}

/** Relative to `cwd`. Outside a checkout, a folder above is nobody's project. */
function foldersUpFrom(cwd: string): string[] {
  const folders: string[] = [];
  for (let folder = cwd; ; folder = dirname(folder)) {
    folders.push(relative(cwd, folder));
    if (existsSync(join(folder, '.git'))) return folders;
    if (dirname(folder) === folder) return [''];
  }
}
