import { UserError } from '../../core/errors.ts';
import { GitError } from '../git.ts';
import { refuseMasks } from './commit.ts';
import { type Commit, records, type Worktree } from './worktree.ts';

/** A rebase that waits for its conflicts to be resolved in the files. */
export interface Conflict {
  /** The commit being replayed. */
  commit: Commit;
  files: string[];
  /** Those of `files` that still hold conflict markers. */
  unresolved(): Promise<string[]>;
  /** Takes the files as they are. Gives the next conflict, or this one again while markers remain. */
  continue(): Promise<Conflict | undefined>;
  abort(): Promise<void>;
}

/**
 * Replays the branch on `onto`, which becomes the base; with `after`, only the commits after that one, and the base
 * stays. Drops uncommitted changes. Undefined when it has finished.
 */
export async function rebase(work: Worktree, onto: string, after?: string): Promise<Conflict | undefined> {
  async function step(args: string[]): Promise<Conflict | undefined> {
    const { exitCode, stderr } = await work.git.run(['rebase', ...args]);
    if (exitCode === 0) {
      if (after === undefined) work.base = onto;
      return undefined;
    }
    const unmerged = records(await work.git.text(['ls-files', '-z', '--unmerged']));
    const files = [...new Set(unmerged.map((entry) => entry.slice(entry.indexOf('\t') + 1)))];
    if (files.length === 0) {
      await work.git.run(['rebase', '--abort']);
      throw new GitError('rebase', stderr);
    }
    const submodule = unmerged.find((entry) => entry.startsWith('160000'))?.split('\t')[1];
    if (submodule) {
      await work.git.run(['rebase', '--abort']);
      throw new UserError(
        `Both sides changed the submodule ${submodule}, and only its own repository can settle that. Rebase by hand.`,
      );
    }
    const [id = '', subject = ''] = (await work.objects.text(['log', '-1', '--format=%H%n%s', 'REBASE_HEAD'])).split(
      '\n',
    );
    const conflict: Conflict = {
      commit: { id, subject },
      files,
      unresolved: () => withMarkers(work, files),
      async continue(): Promise<Conflict | undefined> {
        if ((await conflict.unresolved()).length > 0) return conflict;
        await work.git.text(['add', '--all']);
        await refuseMasks(work, ['HEAD', id]);
        await commitResolution(work, id);
        return step(['--continue']);
      },
      async abort(): Promise<void> {
        await work.discard();
        await work.git.text(['rebase', '--abort']);
      },
    };
    return conflict;
  }
  await work.discard();
  return step(['--quiet', '--merge', '--onto', onto, after ?? onto]);
}

/** Left to itself, git would drop the message's lines that start with `#`. An empty resolution drops the commit. */
async function commitResolution(work: Worktree, original: string): Promise<void> {
  if ((await work.git.optional(['diff-index', '--cached', '--quiet', 'HEAD', '--'])) !== undefined) return;
  await work.git.text(['commit', '--quiet', '--cleanup=verbatim', `--reuse-message=${original}`]);
}

async function withMarkers(work: Worktree, files: string[]): Promise<string[]> {
  const { id } = await work.snapshot();
  const pathspecs = files.map((file) => `:(literal)${file}`);
  const found = await work.objects.optional(['grep', '-lz', '-E', '^(<{7}|\\|{7}|>{7}) ', id, '--', ...pathspecs]);
  return records(found ?? '').map((name) => name.slice(id.length + 1));
}
