import {
  chmodSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { join } from 'node:path';

/**
 * Makes `copy` equal to `original` again, with its times. Files whose status has not changed since `equalAt` are left
 * alone: no program can set that time back. No link is followed.
 */
export function mirror(original: string, copy: string, equalAt = 0): void {
  const [from, to] = [lstatSync(original), lstatSync(copy, { throwIfNoEntry: false })];
  if (from.isDirectory() && to?.isDirectory()) chmodSync(copy, from.mode | 0o700);
  else if (to?.isFile() && to.ctimeMs < equalAt && to.size === from.size && Math.abs(to.mtimeMs - from.mtimeMs) < 1)
    return;
  else {
    if (to) rmSync(copy, { recursive: true, force: true });
    if (from.isDirectory()) mkdirSync(copy, from.mode | 0o700);
    if (from.isSymbolicLink()) symlinkSync(readlinkSync(original), copy);
    if (from.isFile()) {
      copyFileSync(original, copy, constants.COPYFILE_FICLONE);
      utimesSync(copy, from.atimeMs / 1000, from.mtimeMs / 1000);
    }
  }
  if (!from.isDirectory()) return;
  const names = new Set(readdirSync(original));
  for (const name of readdirSync(copy))
    if (!names.has(name)) rmSync(join(copy, name), { recursive: true, force: true });
  for (const name of names) mirror(join(original, name), join(copy, name), equalAt);
}
