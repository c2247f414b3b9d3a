import { statSync } from 'node:fs';
import { readdir, readFile, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { findSecret } from '../core/redact.ts';
import { readEntry, rewriteEntry } from './entry.ts';
import { levelDirectory } from './layout.ts';

/** Its time is when the entries were last looked through. */
const MARKER = '.masked';
/** File times are coarser than the clock. */
const SLACK_MS = 2000;

/** Masks the secrets in entries that an earlier release wrote. Each entry is looked at about once. */
export async function maskStoredEntries(root: string): Promise<void> {
  const marker = join(root, MARKER);
  const started = new Date(Date.now() - SLACK_MS);
  const since = (await stat(marker).catch(() => undefined))?.mtimeMs ?? 0;
  let entries = 0;
  for (const directory of [levelDirectory(root, 'results'), levelDirectory(root, 'sessions')]) {
    for (const name of await readdir(directory).catch(() => [])) {
      if (!/^[0-9a-f]{32}\.json$/.test(name)) continue;
      entries++;
      const file = join(directory, name);
      // Restoring a cache can set a file's other times, but not this one.
      const found = statSync(file, { throwIfNoEntry: false });
      if (found?.isFile() && found.ctimeMs >= since) await maskEntry(file);
    }
  }
  if (entries === 0) return;
  await writeFile(marker, '', { mode: 0o600 });
  await utimes(marker, started, started);
}

async function maskEntry(file: string): Promise<void> {
  if (!findSecret(await readFile(file, 'utf8').catch(() => ''))) return;
  const entry = await readEntry(file);
  await (entry ? rewriteEntry(file, entry) : rm(file, { force: true }));
}
