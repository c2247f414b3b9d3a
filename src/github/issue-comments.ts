import { type ItemRef, itemName } from '../core/references.ts';
import type { GitHub } from './client.ts';
import { createComment, type PostedComment } from './comments.ts';
import { issuePath } from './issue.ts';
import { writeOnce } from './issue-write.ts';

export interface IssueComment extends PostedComment {
  body: string;
  /** As REST spells it, so a bot ends in `[bot]`. Undefined for a deleted account. */
  author: string | undefined;
  /** Written by the token's own account. */
  ours: boolean;
}

interface CommentNode {
  fullDatabaseId: string;
  url: string;
  body: string;
  viewerDidAuthor: boolean;
  author: { __typename: string; login: string } | null;
}

interface CommentPage {
  nodes: CommentNode[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

const COMMENTS = `query ($owner: String!, $repo: String!, $issue_number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) {
    issue(number: $issue_number) {
      comments(first: 100, after: $after) {
        nodes { fullDatabaseId url body viewerDidAuthor author { __typename login } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}`;

/** Oldest first. It needs a token: only GraphQL tells an Actions token which comments are its own. */
export async function listIssueComments(github: GitHub, ref: ItemRef): Promise<IssueComment[]> {
  const comments: IssueComment[] = [];
  let after: string | null = null;
  do {
    const { nodes, pageInfo }: CommentPage = await commentPage(github, ref, after);
    comments.push(...nodes.map(commentOf));
    after = pageInfo.hasNextPage ? pageInfo.endCursor : null;
  } while (after);
  return comments;
}

/** The same without a token, when none of them is ours. */
export async function listPublicComments(github: GitHub, ref: ItemRef): Promise<IssueComment[]> {
  const comments = await github.read(reading(ref), (api) =>
    api.paginate('GET /repos/{owner}/{repo}/issues/{issue_number}/comments', { ...issuePath(ref), per_page: 100 }),
  );
  return comments.map(({ id, html_url, body, user }) => ({
    id: Number(id),
    url: html_url,
    body: body ?? '',
    author: user?.login,
    ours: false,
  }));
}

/** Posts a comment, unless `isSame` recognises one of ours as this one. */
export async function postIssueCommentOnce(
  github: GitHub,
  ref: ItemRef,
  body: string,
  isSame: (existing: string) => boolean,
): Promise<PostedComment & { existed: boolean }> {
  const lookUp = async (): Promise<PostedComment | undefined> =>
    (await listIssueComments(github, ref)).find((comment) => comment.ours && isSame(comment.body));
  const existing = await lookUp();
  const { id, url } = existing ?? (await writeOnce(() => createComment(github, ref, body, 'issues: write'), lookUp));
  return { id, url, existed: existing !== undefined };
}

async function commentPage(github: GitHub, ref: ItemRef, after: string | null): Promise<CommentPage> {
  const { repository } = await github.read(reading(ref), (api) =>
    api.graphql<{ repository: { issue: { comments: CommentPage } } }>(COMMENTS, { ...issuePath(ref), after }),
  );
  return repository.issue.comments;
}

function commentOf({ fullDatabaseId, url, body, viewerDidAuthor, author }: CommentNode): IssueComment {
  // GraphQL drops the suffix, and a person may hold the bare name.
  const login = author?.__typename === 'Bot' ? `${author.login}[bot]` : author?.login;
  return { id: Number(fullDatabaseId), url, body, author: login, ours: viewerDidAuthor };
}

function reading(ref: ItemRef): { action: string; permission: string } {
  return { action: `read the comments of ${itemName(ref)}`, permission: 'issues: read' };
}
