import { type Git, GitError } from './git.ts';

export interface BlamedLine {
  commit: string;
  line: number;
  /** Its number in that commit. */
  original: number;
}

const TIME_LIMIT_MS = 30_000;

/** The commit that last changed each line of these ranges. */
export async function blame(git: Git, commit: string, path: string, ranges: [number, number][]): Promise<BlamedLine[]> {
  const lines = ranges.map(([first, last]) => `-L${first},${last}`);
  const args = ['blame', '--porcelain', '--no-textconv', '--ignore-revs-file=', ...lines, commit, '--', path];
  const { exitCode, stdout, stderr, stopped } = await git.run(args, { timeoutMs: TIME_LIMIT_MS });
  if (stopped || exitCode !== 0) throw new GitError('blame', stopped ? 'it took too long' : stderr);
  return [...stdout.toString().matchAll(/^([0-9a-f]{40,64}) (\d+) (\d+)/gm)].map(([, id = '', original, line]) => ({
    commit: id,
    line: Number(line),
    original: Number(original),
  }));
}
