import { lstat, readFile, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { isText } from '../../core/file-kinds.ts';
import { quotePath } from '../../core/patch.ts';
import { pathInside } from '../../system/paths.ts';
import { ToolError } from './tool.ts';

const MAX_FILE_BYTES = 16 * 1024 * 1024;
/** With the spellings that some file systems take for the same name. */
const GIT_NAME = /^(\.git|git~1)[. ]*(:.*)?$/i;

/** Where a path really leads. It need not exist, and must stay in the checkout and out of `.git`. */
export async function locate(root: string, path: string): Promise<string> {
  if (path.includes('\0')) throw new ToolError('A path cannot hold a NUL character.');
  const real = await followLinks(resolve(root, path));
  const inside = real === undefined ? undefined : pathInside(root, real);
  if (real === undefined || inside === undefined) {
    throw new ToolError(`${quotePath(path)} leads outside the checkout, or nowhere. Paths are relative to its root.`);
  }
  if (inside.split('/').some((name) => GIT_NAME.test(name.replace(/\p{Default_Ignorable_Code_Point}/gu, '')))) {
    throw new ToolError("Git's own files cannot be read or changed.");
  }
  return real;
}

/** Undefined for a broken link: writing to it would create its target. */
async function followLinks(path: string): Promise<string | undefined> {
  const real = await realpath(path).catch(() => undefined);
  if (real !== undefined || (await lstat(path).catch(() => undefined))) return real;
  const parent = await followLinks(dirname(path));
  return parent && join(parent, basename(path));
}

/** Undefined when there is no such file. */
export async function contentOf(file: string): Promise<Buffer | undefined> {
  const found = await stat(file).catch(() => undefined);
  if (!found) return undefined;
  if (!found.isFile()) throw new ToolError('That is not a plain file. Use glob to list a folder.');
  if (found.size > MAX_FILE_BYTES) throw new ToolError('That file is too large for this tool. Use bash.');
  return readFile(file).catch(asToolError);
}

export async function textFile(file: string, path: string): Promise<Buffer> {
  const bytes = await contentOf(file);
  if (!bytes) throw new ToolError(`There is no file ${quotePath(path)}. Use glob to list files.`);
  if (!isText(bytes)) throw new ToolError('That is a binary file.');
  return bytes;
}

export function asToolError(error: NodeJS.ErrnoException): never {
  throw new ToolError(`The file system refused: ${error.code}.`);
}
