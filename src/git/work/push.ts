import type { Secrets } from '../../core/secrets.ts';
import { oneLine, truncate } from '../../core/text.ts';
import type { Git } from '../git.ts';
import { authenticated, type Remote, remoteError, runRemote } from '../remote.ts';
import { autosquash } from './commit.ts';
import { rebase } from './rebase.ts';
import { FETCH, type Worktree } from './worktree.ts';

export interface PushTarget {
  remote: Remote;
  branch: string;
  secrets: Secrets;
}

/** Each failure's `message` is a sentence for the user, with the fix. */
export type PushOutcome =
  | { kind: 'pushed'; head: string }
  /** `theirs` is undefined when the branch was deleted. */
  | { kind: 'moved'; theirs: string | undefined; message: string }
  | { kind: 'denied' | 'protected' | 'secret' | 'failed' | 'unknown'; message: string };

export type Published = PushOutcome & {
  /** Whether the fixups were folded into their targets. */
  folded: boolean;
  /** Someone else pushed meanwhile, and our commits were put on top of theirs. */
  replayed: boolean;
};

const MAX_PUSH_ATTEMPTS = 3;
const SCAN_BATCH_BYTES = 32 * 2 ** 20;
const PROTECTED = /GH006|GH013|protected branch|rule violations/i;
const DENIED = /permission.* denied|refusing to allow|write access/i;

/** Asks git itself, with a dry run: the API cannot tell what an App's token or a fork's maintainer may push. */
export async function mayPush(git: Git, remote: Remote, branch: string, commit: string): Promise<boolean> {
  const probe = ['push', '--dry-run', '--no-signed', remote.url, `+${commit}:refs/heads/${branch}`];
  const { exitCode, stderr } = await authenticated(git, remote).run(probe);
  if (exitCode === 0) return true;
  const error = remoteError(remote, stderr);
  if (error.fault === 'unreachable') throw error;
  return false;
}

/**
 * Pushes HEAD. Without a lease it only fast-forwards. With one it replaces exactly that commit; `null` requires that
 * the branch does not exist.
 */
export async function push(work: Worktree, target: PushTarget, lease?: string | null): Promise<PushOutcome> {
  const { remote, branch } = target;
  const head = await work.head();
  if (await holdsSecret(work.objects, `${work.base}..HEAD`, target.secrets)) {
    const message = `Nothing was pushed: a commit on ${branch} holds one of this run's own credentials. Replace that credential, and run again.`;
    return { kind: 'secret', message };
  }
  const ref = `refs/heads/${branch}`;
  const options = ['--porcelain', '--no-follow-tags', '--no-signed', '--recurse-submodules=no'];
  if (lease !== undefined) options.push(`--force-with-lease=${ref}:${lease ?? ''}`);
  const result = await authenticated(work.transport, remote).run(['push', ...options, remote.url, `${head}:${ref}`]);
  if (result.exitCode === 0) return { kind: 'pushed', head };
  return explainFailure(work, target, head, `${result.stderr}\n${result.stdout}`, lease);
}

/**
 * Pushes the commits made since `from`, the remote branch's tip when it was last seen (undefined for a new branch).
 * If someone else has pushed since, ours go on top of theirs, unfolded. Drops uncommitted changes when it rewrites.
 */
export async function publish(
  work: Worktree,
  target: PushTarget,
  { from, fold = false }: { from: string | undefined; fold?: boolean },
): Promise<Published> {
  let unfolded = await work.head();
  const folded = fold && (await autosquash(work)) === 'folded';
  let outcome = await push(work, target, from ?? null);
  let seen = from ?? work.base;
  let replayed = false;
  for (let attempt = 1; attempt < MAX_PUSH_ATTEMPTS && outcome.kind === 'moved' && outcome.theirs; attempt++) {
    const { theirs } = outcome;
    // After a rewrite there is no telling which commits are new.
    if (!(await work.isAncestor(seen, unfolded))) break;
    await fetchTip(work, target.remote, theirs);
    await work.discard(unfolded);
    const conflict = await rebase(work, theirs, seen);
    if (conflict) {
      await conflict.abort();
      const message = `Someone else pushed to ${target.branch}, and their commits conflict with ours in ${conflict.files.join(', ')}. Theirs are untouched; run again.`;
      return { ...outcome, message, folded: false, replayed: false };
    }
    [seen, unfolded, replayed] = [theirs, await work.head(), true];
    outcome = await push(work, target, theirs);
  }
  return { ...outcome, folded: folded && !replayed, replayed };
}

async function fetchTip(work: Worktree, remote: Remote, id: string): Promise<void> {
  await runRemote(work.transport, remote, [...FETCH, remote.url, `${id}:refs/imported/${id}`]);
  work.accountedFor.add(id);
}

async function explainFailure(
  work: Worktree,
  { remote, branch }: PushTarget,
  head: string,
  output: string,
  lease: string | null | undefined,
): Promise<PushOutcome> {
  const place = `${branch} of ${remote.label}`;
  const said = truncate(oneLine(output.match(/^(remote:|fatal:|!).*/gm)?.join(' ') ?? output), 400);
  if (PROTECTED.test(output)) {
    return { kind: 'protected', message: `A rule protects ${place} (${said}). Meet the rule, or push by hand.` };
  }
  if (DENIED.test(output) || remoteError(remote, output).fault !== 'unreachable') {
    return { kind: 'denied', message: `The token may not push to ${place} (${said}). Use one that may.` };
  }
  // The connection can break after the server has taken the push.
  const ref = `refs/heads/${branch}`;
  const listed = await authenticated(work.transport, remote).optional(['ls-remote', remote.url, ref]);
  if (listed === undefined) {
    return { kind: 'unknown', message: `The push to ${place} broke off (${said}) and may have arrived. Run again.` };
  }
  const theirs = listed
    .split('\n')
    .find((line) => line.endsWith(`\t${ref}`))
    ?.split('\t')[0];
  if (theirs === head) return { kind: 'pushed', head };
  const moved = lease === undefined ? theirs && !(await work.isAncestor(theirs, head)) : (theirs ?? null) !== lease;
  if (!moved) return { kind: 'failed', message: `The push to ${place} failed (${said}). Run again.` };
  const message = `Someone else ${theirs ? 'pushed to' : 'deleted'} ${place} meanwhile, so nothing was pushed. Run again.`;
  return { kind: 'moved', theirs, message };
}

/** Looks at every new object, so a message, a file name, a binary or a file that a later commit removed all count. */
export async function holdsSecret(git: Git, range: string, secrets: Secrets): Promise<boolean> {
  const input = await git.text(['rev-list', '--objects', '--no-object-names', range]);
  if (!input) return false;
  const listed = await git.text(['cat-file', '--batch-check=%(objectname) %(objectsize)'], { input });
  const batches: string[] = [];
  let size = Infinity;
  for (const [id, bytes] of listed.split('\n').map((line) => line.split(' '))) {
    if (size > SCAN_BATCH_BYTES) {
      batches.push('');
      size = 0;
    }
    batches[batches.length - 1] += `${id}\n`;
    size += Number(bytes);
  }
  for (const batch of batches) {
    const text = (await git.bytes(['cat-file', '--batch'], { input: batch })).toString('latin1');
    if (secrets.maskOwn(text) !== text) return true;
  }
  return false;
}
