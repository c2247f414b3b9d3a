import type { ItemRef } from '../../core/references.ts';
import type { GitHub } from '../../github/client.ts';
import { type ReviewThread, readThreads } from '../../github/threads.ts';
import { readInlineComment } from '../../report/comment/inline.ts';
import type { KeptProof, Tracked } from '../../report/comment/state.ts';

export type Posted = Tracked & { proof: KeptProof };

/** From a comment of our own: by this account, or by the workflow that reviews for the team. */
export function proofInThread({ comments: [{ ours, author, body }], path }: ReviewThread): Posted | undefined {
  const isOwn = ours || author?.replace('[bot]', '') === 'github-actions';
  const tracked = isOwn ? readInlineComment(body, { file: path }) : undefined;
  return tracked?.proof && { ...tracked, proof: tracked.proof };
}

export async function postedProofs(github: GitHub, pull: ItemRef, { resolved = false } = {}): Promise<Posted[]> {
  const threads = await readThreads(github, pull);
  return threads.flatMap((thread) => ((resolved || !thread.resolved) && proofInThread(thread)) || []);
}
