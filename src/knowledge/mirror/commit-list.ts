import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { BranchCommit } from '../../github/history/model.ts';
import { ifMissing } from './layout.ts';
import { writePrivate } from './write.ts';

const FILE = 'history.jsonl';

/** Oldest first. */
export async function readCommits(directory: string): Promise<BranchCommit[]> {
  const lines = await readJsonLines<{ sha: string; committed_at: string; pr?: number | null }>(join(directory, FILE));
  return lines.map(({ sha, committed_at, pr }) => ({ sha, committedAt: committed_at, pr: pr ?? 0 }));
}

export function writeCommits(directory: string, commits: BranchCommit[]): Promise<void> {
  const lines = commits.map(
    ({ sha, committedAt, pr }) => `${JSON.stringify({ sha, committed_at: committedAt, pr })}\n`,
  );
  return writePrivate(join(directory, FILE), lines.join(''));
}

/** Leaves out a damaged line. */
export async function readJsonLines<Line>(file: string): Promise<Line[]> {
  const text = (await readFile(file, 'utf8').catch(ifMissing)) ?? '';
  return text.split('\n').flatMap((line) => {
    try {
      return JSON.parse(line) ?? [];
    } catch {
      return [];
    }
  });
}
