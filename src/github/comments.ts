import { type ItemRef, itemName, type RepoRef } from '../core/references.ts';
import type { GitHub } from './client.ts';

/** Of an issue, a comment or a review. */
export const MAX_BODY_CHARACTERS = 65_536;

export interface PostedComment {
  id: number;
  url: string;
}

/** `permission` is `issues: write` on an issue and `pull-requests: write` on a pull request. */
export async function createComment(
  github: GitHub,
  item: ItemRef,
  body: string,
  permission: string,
): Promise<PostedComment> {
  const { data } = await github.write({ action: `comment on ${itemName(item)}`, permission }, (api) =>
    api.request('POST /repos/{owner}/{repo}/issues/{issue_number}/comments', {
      ...pathOf(item.repo),
      issue_number: item.number,
      body,
    }),
  );
  return { id: Number(data.id), url: data.html_url };
}

export async function updateComment(
  github: GitHub,
  item: ItemRef,
  id: number,
  body: string,
  permission: string,
): Promise<PostedComment> {
  const { data } = await github.write({ action: `update a comment on ${itemName(item)}`, permission }, (api) =>
    api.request('PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}', {
      ...pathOf(item.repo),
      comment_id: id,
      body,
    }),
  );
  return { id, url: data.html_url };
}

/** The parameters that name a repository in a REST route. */
export function pathOf({ owner, name }: RepoRef): { owner: string; repo: string } {
  return { owner, repo: name };
}
