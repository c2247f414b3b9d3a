import { type ItemRef, itemName } from '../core/references.ts';
import type { GitHub } from './client.ts';
import { pathOf } from './comments.ts';

export interface Position {
  path: string;
  line: number;
  side: 'LEFT' | 'RIGHT';
  start_line?: number;
  start_side?: 'LEFT' | 'RIGHT';
}

export interface NewReview {
  commit: string;
  body: string;
  comments: (Position & { body: string })[];
}

/** Neither approves nor requests changes, so the pull request's author may send it too. */
export async function createReview(github: GitHub, pull: ItemRef, { commit, ...review }: NewReview): Promise<void> {
  const purpose = { action: `comment on the lines of ${itemName(pull)}`, permission: 'pull-requests: write' };
  await github.write(purpose, (api) =>
    api.request('POST /repos/{owner}/{repo}/pulls/{pull_number}/reviews', {
      ...pathOf(pull.repo),
      pull_number: pull.number,
      commit_id: commit,
      event: 'COMMENT',
      ...review,
    }),
  );
}
