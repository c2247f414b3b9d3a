import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { UserError } from '../../core/errors.ts';
import { type CommitPage, commitPages } from '../../github/history/commits.ts';
import type { BranchCommit } from '../../github/history/model.ts';
import { readCommits, readJsonLines, writeCommits } from './commit-list.ts';
import type { SyncTarget } from './sync-items.ts';
import { remove } from './write.ts';

/** The pages read so far, for a run that is cut short. Its name holds its version. */
const JOURNAL = 'history.pages-1.jsonl';

export interface CommitsSynced {
  added: number;
  total: number;
  /** The branch no longer holds all the commits that the mirror had. */
  replaced: boolean;
}

export async function syncCommits(target: SyncTarget): Promise<CommitsSynced> {
  const { directory, progress } = target;
  progress.stage('Reading the commit list');
  const known = await readCommits(directory);
  const commits = await currentCommits(target, known);
  const current = new Set(commits.map(({ sha }) => sha));
  await writeCommits(directory, commits);
  await remove(join(directory, JOURNAL));
  const replaced = known.some(({ sha }) => !current.has(sha));
  return { added: commits.length - known.length, total: commits.length, replaced };
}

/**
 * Reads back from the tip. A merge can bring commits that are older than the last known one, so meeting that one
 * is not enough: the count must be right too.
 */
async function currentCommits(target: SyncTarget, known: BranchCommit[]): Promise<BranchCommit[]> {
  const knownShas = new Set(known.map(({ sha }) => sha));
  const seen: BranchCommit[] = [];
  const added: BranchCommit[] = [];
  let continuesKnown = false;
  for await (const { commits, total, next } of journaledPages(target)) {
    seen.push(...commits);
    added.push(...commits.filter(({ sha }) => !knownShas.has(sha)));
    continuesKnown ||= commits.some(({ sha }) => sha === known.at(-1)?.sha);
    if (continuesKnown && known.length + added.length === total) return [...known, ...added.reverse()];
    if (next === null) return seen.reverse();
    target.progress.advance(seen.length, total);
  }
  if (seen.length > 0) throw new UserError('The default branch was rewritten while it was being read. Sync again.');
  return [];
}

async function* journaledPages({ github, repo, directory }: SyncTarget): AsyncGenerator<CommitPage> {
  const first = await commitPages(github, repo).next();
  if (first.done) return;
  let last = first.value;
  yield last;
  const journal = join(directory, JOURNAL);
  for (const saved of await readJsonLines<CommitPage & { after: string }>(journal)) {
    if (saved.head !== last.head || saved.after !== last.next) continue;
    last = saved;
    yield last;
  }
  for await (const page of commitPages(github, repo, last)) {
    // The newline comes first, to end a line that a kill cut off.
    await appendFile(journal, `\n${JSON.stringify({ ...page, after: last.next })}`, { mode: 0o600 });
    last = page;
    yield last;
  }
}
