import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { replaceFile } from '../../system/write-file.ts';
import { beside, ifMissing, STATE_FILE } from './layout.ts';
import type { MirrorState } from './state.ts';

/** A mirror is not redacted, so only its owner may read it. */
export function writePrivate(file: string, content: string | Buffer): Promise<void> {
  return replaceFile(file, content, { private: true });
}

export function writeState(directory: string, state: MirrorState): Promise<void> {
  return writePrivate(join(directory, STATE_FILE), `${JSON.stringify(state, null, 2)}\n`);
}

export function remove(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true });
}

export async function replaceDirectory(directory: string, replacement: string): Promise<void> {
  await finishReplacing(directory);
  await rename(directory, beside(directory, 'old')).catch(ifMissing);
  await rename(replacement, directory);
  await remove(beside(directory, 'old'));
}

/** Tidies up after a replacement that was killed halfway. */
export async function finishReplacing(directory: string): Promise<void> {
  const old = beside(directory, 'old');
  await (existsSync(directory) ? remove(old) : rename(old, directory).catch(ifMissing));
}
