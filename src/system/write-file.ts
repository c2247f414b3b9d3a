import { randomUUID } from 'node:crypto';
import { fstatSync, writeFileSync } from 'node:fs';
import { mkdir, open, readdir, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { hasCode } from '../core/errors.ts';

export interface WriteOptions {
  /** Only the user may read the file, and any folder that is made for it. */
  private?: boolean;
  /** False where a checksum exposes a file that a power cut tore. */
  flush?: boolean;
  /** Where the file is put together, on the same disk. A kill leaves it there. By default, beside the file. */
  draftFolder?: string;
}

/**
 * The file has all of the old content or all of the new, whether the disk fills or the process is killed.
 * The npm packages for this call `write` once, and so take a short write for a whole one.
 */
export async function replaceFile(
  path: string,
  content: string | Uint8Array,
  options: WriteOptions = {},
): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: options.private ? 0o700 : undefined });
  const target = await realpath(path).catch(() => path);
  const old = await stat(target).catch(() => undefined);
  const draft = join(options.draftFolder ?? dirname(target), `.planwerk-${randomUUID()}.tmp`);
  try {
    const file = await open(draft, 'wx', options.private ? 0o600 : old?.mode);
    try {
      await file.writeFile(content);
      if (old && !options.private) {
        // Only root may give a file away, and some file systems have neither owners nor modes.
        await file.chown(old.uid, old.gid).catch(() => {});
        await file.chmod(old.mode).catch(() => {});
      }
      if (options.flush ?? true) await file.sync();
    } finally {
      await file.close();
    }
    await rename(draft, target);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
}

/** Removes what a kill left of `replaceFile`. Only for a folder that no other run is writing to. */
export async function removeDrafts(folder: string): Promise<void> {
  const names = await readdir(folder).catch(() => []);
  for (const name of names.filter((each) => /^\.planwerk-[\da-f-]+\.tmp$/.test(each)))
    await rm(join(folder, name), { force: true });
}

/** False when something has that name already. A file that could not be written whole is not left behind. */
export async function createFile(path: string, content: string): Promise<boolean> {
  await mkdir(dirname(path), { recursive: true });
  try {
    await writeFile(path, content, { flag: 'wx' });
    return true;
  } catch (error) {
    if (hasCode(error, 'EEXIST')) return false;
    await rm(path, { force: true });
    throw error;
  }
}

/** Node takes a short write for a whole one when stdout is a file, so `> report.json` could be cut without an error. */
export function finishShortWrites(stream: NodeJS.WriteStream & { fd: number }): void {
  if (!fstatSync(stream.fd).isFile()) return;
  stream._write = (chunk: Buffer, _encoding, done): void => {
    try {
      writeFileSync(stream.fd, chunk);
    } catch (error) {
      done(error as Error);
      return;
    }
    done();
  };
}
