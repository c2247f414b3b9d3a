import { UserError } from '../../core/errors.ts';
import { MASK } from '../../core/redact.ts';
import { inertMessage } from './message.ts';
import { whyUncarried } from './uncarried.ts';
import { type Commit, records, type Worktree } from './worktree.ts';

export interface CommitRequest {
  /** Untrusted text. */
  message: string;
  /** The value of the `Assisted-by` trailer; undefined leaves it out. */
  assistedBy: string | undefined;
  /** Without it, everything that is not ignored. */
  paths?: string[];
  /** The commit that `autosquash` folds this one into. Until then, or if it cannot, this is an ordinary commit. */
  fixup?: string;
}

/** Undefined when there is nothing to commit. */
export async function commit(work: Worktree, request: CommitRequest): Promise<Commit | undefined> {
  await work.disarm();
  const pathspecs = request.paths?.map((path) => `:(literal)${path}`) ?? [];
  await work.git.text(['add', '--all', '--', ...pathspecs]);
  if ((await work.git.optional(['diff-index', '--cached', '--quiet', 'HEAD', '--'])) !== undefined) return undefined;
  const written = await work.git.text([
    'diff-index',
    '--cached',
    '-z',
    '--name-only',
    '-M100%',
    '--diff-filter=AMT',
    'HEAD',
    '--',
  ]);
  const obstacle = await whyUncarried(work, records(written));
  if (obstacle) {
    await work.git.text(['reset', '--quiet']);
    throw new UserError(`Nothing was committed: ${obstacle}`);
  }
  await refuseMasks(work, ['HEAD']);
  const { name, email } = work.identity;
  const assisted = request.assistedBy ? `Assisted-by: ${request.assistedBy}\n` : '';
  const message = inertMessage(request.message);
  await work.git.text(['commit', '--quiet', '--cleanup=whitespace', '--file=-'], {
    input: `${message}\n\n${assisted}Signed-off-by: ${name} <${email}>\n`,
  });
  const id = await work.head();
  if (request.fixup) work.fixups.set(id, work.fixups.get(request.fixup) ?? request.fixup);
  return { id, subject: message.split('\n')[0] ?? '' };
}

/** A script can copy a mask over a secret. Text that only looks like one is known by being in one of `sources`. */
export async function refuseMasks(work: Worktree, sources: string[]): Promise<void> {
  const options = ['--cached', '--patch', '--text', '--unified=0', '-G\\[REDACTED:'];
  const patch = await work.git.text(['diff-index', ...options, 'HEAD', '--']);
  const added = patch.split('\n').filter((line) => line.startsWith('+'));
  for (const mask of new Set(added.join('\n').match(MASK))) {
    if ((await work.objects.optional(['grep', '--quiet', '-F', mask, ...sources, '--'])) !== undefined) continue;
    throw new UserError(
      `Nothing was committed: a file has ${mask}, which only stands for a hidden secret. Restore that line with git, or remove it.`,
    );
  }
}

/**
 * Folds each fixup into its target, and drops uncommitted changes. `appended` means that the commits stay as they
 * were, because folding conflicts, would change the result or would cross a merge.
 */
export async function autosquash(work: Worktree): Promise<'folded' | 'appended' | 'nothing'> {
  const ids = (await work.commits()).map(({ id }) => id);
  const present = new Set(ids);
  const fixups = new Map([...work.fixups].filter(([id, target]) => present.has(id) && present.has(target)));
  work.fixups.clear();
  const targets = new Set(fixups.values());
  const first = ids.find((id) => targets.has(id));
  if (!first) return 'nothing';
  const before = await work.head();
  if (await work.objects.text(['rev-list', '--merges', `${first}..HEAD`])) return 'appended';
  await work.discard(first);
  const picks = ids.slice(ids.indexOf(first)).filter((id) => !fixups.has(id));
  const sameResult = ['diff-tree', '--quiet', before, 'HEAD', '--'];
  if ((await replay(work, picks, fixups)) && (await work.objects.optional(sameResult)) !== undefined) return 'folded';
  await work.discard(before);
  return 'appended';
}

/** HEAD is at the first of `picks`. */
async function replay(work: Worktree, picks: string[], fixups: Map<string, string>): Promise<boolean> {
  const succeeds = async (...args: string[]): Promise<boolean> => (await work.git.optional(args)) !== undefined;
  for (const [index, pick] of picks.entries()) {
    if (index > 0 && !(await succeeds('cherry-pick', '--allow-empty', '--cleanup=verbatim', pick))) return false;
    for (const [fixup] of [...fixups].filter(([, target]) => target === pick)) {
      const trailers = await work.objects.text(['log', '-1', '--format=%(trailers:only,unfold)', fixup]);
      const options = trailers.split('\n').flatMap((trailer) => (trailer ? [`--trailer=${trailer}`] : []));
      if (!(await succeeds('cherry-pick', '--no-commit', fixup))) return false;
      if (!(await succeeds('commit', '--quiet', '--amend', '--no-edit', ...options))) return false;
    }
  }
  return true;
}
