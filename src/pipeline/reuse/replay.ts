import { memoizedBy, once } from '../../core/once.ts';
import type { Tree } from '../../git/tree.ts';

interface Difference {
  paths: Set<string>;
  /** Files were only edited, so every listing is as it was. */
  sameFiles: boolean;
  /** Whether an expression may match a line that the differing files hold or held. */
  mayMatch(pattern: string, ignoreCase?: boolean): Promise<boolean>;
}

export interface View {
  /** The tree that a session's tools read. */
  tree: Tree;
  /** They read a base too. */
  isChange?: boolean;
}

const MAX_FILES = 50;
const MAX_CHARACTERS = 4 * 2 ** 20;

/** Tells from the few files that differ that a call would give the same result, without running it on all of them. */
export class Replay {
  readonly #differences = new Map<string, Promise<Difference | undefined>>();

  /** False where it cannot tell. */
  async isUnaffected(
    { tool, input }: { tool: string; input: unknown },
    then: string,
    { tree: now, isChange }: View,
  ): Promise<boolean> {
    const { path, pattern, ignore_case, base } = input as {
      path?: string;
      pattern?: string;
      ignore_case?: boolean;
      base?: boolean;
    };
    // Of a change, `read` may give the base's copy of guidance.
    if (base || !['grep', 'glob', !isChange && 'read'].includes(tool)) return false;
    const key = `${then} ${now.id}`;
    if (!this.#differences.has(key)) this.#differences.set(key, compare(then, now));
    const difference = await this.#differences.get(key);
    if (!difference) return false;
    if (tool === 'read') return !difference.paths.has(path ?? '') && (await now.find(path ?? '')) !== undefined;
    // A glob, and a search of some files, go by a listing.
    if (!difference.sameFiles && (tool === 'glob' || path)) return false;
    return tool === 'glob' || difference.paths.size === 0 || !(await difference.mayMatch(pattern ?? '', ignore_case));
  }
}

async function compare(then: string, now: Tree): Promise<Difference | undefined> {
  const options = ['-r', '--no-renames', '--ignore-submodules=none', then, now.id];
  // The tree of uncommitted work is gone by now.
  const quiet = now.git.with({ onDamage: async () => false });
  const listed = await quiet.run(['diff-tree', '--name-status', '-z', ...options]);
  const fields = listed.stdout.toString().split('\0').slice(0, -1);
  if (listed.exitCode !== 0 || fields.length > 2 * MAX_FILES) return undefined;
  const patch = await quiet.run(['diff-tree', '-p', '--text', '-U1000000', ...options], { maxBytes: MAX_CHARACTERS });
  if (patch.exitCode !== 0 || patch.stopped) return undefined;
  // Git matches bytes, which Latin-1 keeps apart.
  const lines = once(() => [
    ...new Set(
      patch.stdout
        .toString('latin1')
        .split('\n')
        .map((line) => line.slice(1)),
    ),
  ]);
  const verdictOn = memoizedBy((source) => mayMatch(source, lines()));
  return {
    paths: new Set(fields.filter((_, index) => index % 2 === 1)),
    sameFiles: fields.every((field, index) => index % 2 === 1 || field === 'M'),
    mayMatch: (pattern, ignoreCase) => verdictOn(ignoreCase ? `(?i)${pattern}` : pattern),
  };
}

async function mayMatch(pattern: string, lines: string[]): Promise<boolean> {
  // Matching bytes is the same as matching characters only for ASCII.
  if (/\P{ASCII}/u.test(pattern)) return true;
  const { RE2JS } = await import('re2js');
  try {
    const regex = RE2JS.compile(pattern);
    return lines.some((line) => regex.test(line));
  } catch {
    // It needs what only Perl's expressions have.
    return true;
  }
}
