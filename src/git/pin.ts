import { once } from '../core/once.ts';
import type { Clone } from './clone.ts';
import { RemoteError } from './remote.ts';
import type { Tree } from './tree.ts';

export interface Pin {
  commit: string;
  /** Fetches the commit if it is new here. */
  tree(): Promise<Tree>;
  /** Set when the remote was unreachable and this is the last copy. */
  staleBecause?: string;
  /** The remote has named a newer commit than this copy, and then failed to send it. */
  outdated?: boolean;
}

/**
 * Fixes a ref at one commit for this run; undefined for an empty repository. With `ttlMs`, a copy younger than
 * that is used without asking, and one of 0 or less never expires.
 */
export async function pin(clone: Clone, ref: string | undefined, ttlMs?: number): Promise<Pin | undefined> {
  const last = await clone.lastCopy(ref);
  const kept = last && { commit: last.commit, tree: once(() => clone.tree(last.commit)) };
  if (last && ttlMs !== undefined && (ttlMs <= 0 || Date.now() - last.at.getTime() < ttlMs)) return kept;
  let outdated = false;
  try {
    const commit = await clone.resolve(ref);
    if (commit === undefined) return undefined;
    outdated = commit !== last?.commit;
    if (commit === last?.commit && ttlMs === undefined) return kept;
    const tree = once(async () => {
      const fetched = await clone.tree(commit);
      await clone.rememberCopy(ref, commit);
      return fetched;
    });
    // Fetch now while there is a copy to fall back on. Otherwise wait, since a cache hit needs no files.
    if (last) await tree();
    return { commit, tree };
  } catch (error) {
    if (!(error instanceof RemoteError) || !kept) throw error;
    if (error.fault === 'unreachable') return { ...kept, staleBecause: error.message, outdated };
    // Access was withdrawn: a later outage must not bring the copy back.
    await clone.forgetCopy(ref);
    throw error;
  }
}
