import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';

const HIDDEN = ['claude', 'gh'];

/** The developer's PATH without `claude` and `gh`: a directory that holds one is replaced by links to the rest. */
export function searchPath(scratch: string): string[] {
  const dirs = new Set([dirname(process.execPath), ...(process.env.PATH ?? '').split(delimiter).filter(isAbsolute)]);
  return [...dirs].map((dir, index) => {
    if (!HIDDEN.some((name) => existsSync(join(dir, name)))) return dir;
    const mirror = join(scratch, `${index}`);
    mkdirSync(mirror, { recursive: true });
    for (const name of readdirSync(dir)) if (!HIDDEN.includes(name)) symlinkSync(join(dir, name), join(mirror, name));
    return mirror;
  });
}
