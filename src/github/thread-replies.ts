import { type ItemRef, itemName } from '../core/references.ts';
import type { GitHub } from './client.ts';
import { pathOf } from './comments.ts';
import { writeOnce } from './issue-write.ts';
import { type ReviewThread, readThreads } from './threads.ts';

/** After an unknown outcome it looks for the same text in the thread, so the reply is never posted twice. */
export async function replyToThread(github: GitHub, pull: ItemRef, thread: ReviewThread, body: string): Promise<void> {
  const purpose = { action: `reply to a thread on ${itemName(pull)}`, permission: 'pull-requests: write' };
  await writeOnce<unknown>(
    () =>
      github.write(purpose, (api) =>
        api.request('POST /repos/{owner}/{repo}/pulls/{pull_number}/comments/{comment_id}/replies', {
          ...pathOf(pull.repo),
          pull_number: pull.number,
          // GitHub takes replies to a thread's first comment only.
          comment_id: thread.comments[0].id,
          body,
        }),
      ),
    async () =>
      (await readThreads(github, pull))
        .find(({ id }) => id === thread.id)
        ?.comments.find((comment) => comment.ours && comment.body.trim() === body.trim()),
  );
}
