import { isText } from '../core/file-kinds.ts';
import { GitError } from './git.ts';
import type { Tree } from './tree.ts';

export interface GrepQuery {
  pattern: string;
  /** Only these files. */
  within?: string[];
  ignoreCase?: boolean;
}

export interface GrepResult {
  matches: { path: string; line: number; text: string }[];
  /** Why there may be more. */
  stopped?: 'output' | 'time';
}

const MAX_OUTPUT_BYTES = 2 * 1024 * 1024;
const TIME_LIMIT_MS = 60_000;
const MAX_PATHSPECS = 500;
const MAX_SUSPECT_BYTES = 2 ** 20;
const CONFIG = { 'grep.column': 'false', 'submodule.recurse': 'false' };

export async function grep(tree: Tree, query: GrepQuery): Promise<GrepResult> {
  const { binaries, ...found } = await search(tree, query, []);
  // Git takes a script for binary if it has one NUL byte.
  const entries = await Promise.all(binaries.slice(0, MAX_PATHSPECS).map((path) => tree.find(path)));
  const suspects = entries.filter((entry) => entry !== undefined).filter(({ size }) => size <= MAX_SUSPECT_BYTES);
  const contents = await tree.read(suspects);
  const within = suspects.filter((_, index) => isText(contents[index] ?? new Uint8Array())).map(({ path }) => path);
  if (within.length === 0) return found;
  const more = await search(tree, { ...query, within }, ['--text']);
  return { matches: [...found.matches, ...more.matches], stopped: found.stopped ?? more.stopped };
}

async function search(tree: Tree, query: GrepQuery, options: string[]): Promise<GrepResult & { binaries: string[] }> {
  const args = ['grep', '-P', '-n', '-z', '--no-color', ...options, ...(query.ignoreCase ? ['-i'] : []), '-f', '-'];
  const { exitCode, stdout, stderr, stopped } = await tree.git
    .with({ config: CONFIG })
    .run([...args, tree.id, '--', ...pathspecs(query.within ?? [])], {
      input: `${query.pattern}\n`,
      maxBytes: MAX_OUTPUT_BYTES,
      timeoutMs: TIME_LIMIT_MS,
    });
  if (!stopped && exitCode > 1) throw new GitError('grep', stderr);
  const wanted = query.within && new Set(query.within);
  const matches: GrepResult['matches'] = [];
  const binaries: string[] = [];
  const records = stdout.toString().matchAll(/Binary file ([^\0]+?) matches\n|([^\0]+)\0(\d+)\0([^\n]*)\n/gy);
  for (const [, binary, name = binary ?? '', line, text = ''] of records) {
    const path = name.slice(tree.id.length + 1);
    if (wanted && !wanted.has(path)) continue;
    if (binary) binaries.push(path);
    else matches.push({ path, line: Number(line), text: text.replace(/\r$/, '') });
  }
  return { matches, binaries, stopped };
}

/** Too many for a command line are searched by their folders, or by those folders' parents. */
function pathspecs(paths: string[]): string[] {
  if (paths.length <= MAX_PATHSPECS) return paths.map((path) => `:(literal)${path}`);
  if (!paths.some((path) => path.includes('/'))) return [];
  return pathspecs([...new Set(paths.map((path) => path.replace(/\/[^/]*$/, '')))]);
}
