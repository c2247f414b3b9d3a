import { readdir, unlink } from 'node:fs/promises';
import { join } from 'node:path';

/** Opening a named pipe waits for a writer, so one called .gitignore would hold the host's git for ever. */
export async function removePipes(folder: string): Promise<void> {
  // Git cannot list such a folder either.
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  await Promise.all([
    ...entries.filter((entry) => entry.isFIFO()).map(({ name }) => unlink(join(folder, name))),
    ...entries.filter((entry) => entry.isDirectory()).map(({ name }) => removePipes(join(folder, name))),
  ]);
}
