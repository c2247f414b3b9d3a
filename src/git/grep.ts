import { GitError } from './git.ts';
import type { Tree } from './tree.ts';

export interface GrepQuery {
  pattern: string;
  /** A directory, a file or a glob. */
  within?: string;
  ignoreCase?: boolean;
}

export interface GrepResult {
  matches: { path: string; line: number; text: string }[];
  /** Why there may be more. */
  stopped?: 'output' | 'time';
}

const MAX_OUTPUT_BYTES = 2 * 1024 * 1024;
const TIME_LIMIT_MS = 60_000;
const CONFIG = { 'grep.column': 'false', 'submodule.recurse': 'false' };

export async function grep(tree: Tree, query: GrepQuery): Promise<GrepResult> {
  const args = ['grep', '-P', '-I', '-n', '-z', '--no-color', ...(query.ignoreCase ? ['-i'] : []), '-f', '-', tree.id];
  const { exitCode, stdout, stderr, stopped } = await tree.git
    .with({ config: CONFIG })
    .run([...args, '--', ...pathspecs(query.within)], {
      input: `${query.pattern}\n`,
      maxBytes: MAX_OUTPUT_BYTES,
      timeoutMs: TIME_LIMIT_MS,
    });
  if (!stopped && exitCode > 1) throw new GitError('grep', stderr);
  const records = stdout.toString().matchAll(/([^\0]+)\0(\d+)\0([^\n]*)\n/gy);
  const matches = [...records].map(([, name = '', line, text = '']) => ({
    path: name.slice(tree.id.length + 1),
    line: Number(line),
    text: text.replace(/\r$/, ''),
  }));
  return { matches, stopped };
}

function pathspecs(within: string | undefined): string[] {
  if (!within) return [];
  const literal = `:(literal)${within}`;
  if (!/[*?[]/.test(within)) return [literal];
  return [literal, `:(glob)${within.includes('/') ? within : `**/${within}`}`];
}
