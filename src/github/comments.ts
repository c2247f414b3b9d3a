import { type ItemRef, itemName, type RepoRef } from '../core/references.ts';
import type { GitHub } from './client.ts';
import { GitHubError, type Purpose } from './errors.ts';
import { allNodes, PAGE_INFO, type Page } from './paging.ts';
import { writeOnce } from './write-once.ts';

/** Of an issue, a comment or a review. */
export const MAX_BODY_CHARACTERS = 65_536;

export interface Comment {
  id: number;
  url: string;
  body: string;
  /** As REST spells it, so a bot ends in `[bot]`. Undefined for a deleted account. */
  author: string | undefined;
  /** Whether the token's account wrote it. Nothing in a body can tell. */
  ours: boolean;
}

export interface CommentNode {
  fullDatabaseId: string;
  url: string;
  body: string;
  author: { __typename: string; login: string } | null;
  viewerDidAuthor: boolean;
}

export const COMMENT_FIELDS = 'fullDatabaseId url body author { __typename login } viewerDidAuthor';

/** The comments on an issue or a pull request, without those on its lines. */
export class Conversation {
  /** Of a pull request, as of the last `read`. */
  headSha = '';
  #known: Comment[] | undefined;

  constructor(
    private readonly github: GitHub,
    private readonly item: ItemRef,
    private readonly kind: 'issue' | 'pullRequest',
    /** The comments, if they have been read already. */
    known?: Comment[],
  ) {
    this.#known = known && [...known];
  }

  /** Oldest first. Only GraphQL tells an Actions token which comments are its own, and GraphQL needs a token. */
  async read(): Promise<Comment[]> {
    const query = `query($owner: String!, $repo: String!, $number: Int!, $after: String) {
      repository(owner: $owner, name: $repo) { ${this.kind}(number: $number) {
        ${this.kind === 'pullRequest' ? 'headRefOid' : ''}
        comments(first: 100, after: $after) { nodes { ${COMMENT_FIELDS} } ${PAGE_INFO} }
      } }
    }`;
    type Answer = { repository: Record<'issue' | 'pullRequest', { headRefOid?: string; comments: Page<CommentNode> }> };
    const nodes = await allNodes(async (after) => {
      const { repository } = await this.github.read(this.#purpose('read the comments on', 'read'), (api) =>
        api.graphql<Answer>(query, { ...pathOf(this.item.repo), number: this.item.number, after }),
      );
      this.headSha = repository[this.kind].headRefOid ?? '';
      return repository[this.kind].comments;
    });
    // Parts of an issue's body are known by a digest of their very bytes.
    this.#known = nodes.map((node) => ({ ...commentOf(node), ...(this.kind === 'issue' && { body: node.body }) }));
    return [...this.#known];
  }

  async readWithoutToken(): Promise<Comment[]> {
    const comments = await this.github.read(this.#purpose('read the comments on', 'read'), (api) =>
      api.paginate('GET /repos/{owner}/{repo}/issues/{issue_number}/comments', { ...this.#path, per_page: 100 }),
    );
    return comments.map(({ id, html_url: url, body = '', user }) => ({
      id: Number(id),
      url,
      body,
      author: user?.login,
      ours: false,
    }));
  }

  /** Our latest comment of that kind. */
  async find(isSame: (body: string) => boolean): Promise<Comment | undefined> {
    return (this.#known ?? (await this.read())).findLast(({ ours, body }) => ours && isSame(body));
  }

  /** Makes this our one comment that `isSame` recognises, though it was deleted meanwhile or an answer is lost. */
  put(body: string, isSame = (other: string): boolean => other === body): Promise<Comment> {
    return writeOnce(
      async () => this.write(body, await this.find(isSame)),
      async () => (await this.read()).findLast((comment) => comment.ours && comment.body === body),
    );
  }

  /** One try at replacing `existing`, or at a new comment if that is gone. */
  async write(body: string, existing: Comment | undefined): Promise<Comment> {
    if (existing?.body === body) return existing;
    const purpose = this.#purpose(existing ? 'update a comment on' : 'comment on', 'write');
    const others = (): Comment[] | undefined => this.#known?.filter(({ id }) => id !== existing?.id);
    try {
      const { data } = await this.github.write<{ data: { id: number | bigint; html_url: string } }>(purpose, (api) =>
        existing
          ? api.request('PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}', {
              ...pathOf(this.item.repo),
              comment_id: existing.id,
              body,
            })
          : api.request('POST /repos/{owner}/{repo}/issues/{issue_number}/comments', { ...this.#path, body }),
      );
      const comment = { id: Number(data.id), url: data.html_url, body, author: existing?.author, ours: true };
      this.#known = others()?.concat(comment);
      return comment;
    } catch (error) {
      if (!existing || !(error instanceof GitHubError) || error.status !== 404) throw error;
      this.#known = others();
      return this.write(body, undefined);
    }
  }

  get #path(): { owner: string; repo: string; issue_number: number } {
    return { ...pathOf(this.item.repo), issue_number: this.item.number };
  }

  #purpose(action: string, access: 'read' | 'write'): Purpose {
    const permission = `${this.kind === 'issue' ? 'issues' : 'pull-requests'}: ${access}`;
    return { action: `${action} ${itemName(this.item)}`, permission };
  }
}

export function commentOf({ fullDatabaseId, url, body, author, viewerDidAuthor }: CommentNode): Comment {
  // GraphQL drops the suffix, and a person may hold the bare name.
  const login = author?.__typename === 'Bot' ? `${author.login}[bot]` : author?.login;
  // GitHub's editor saves CRLF.
  return { id: Number(fullDatabaseId), url, body: body.replaceAll('\r\n', '\n'), author: login, ours: viewerDidAuthor };
}

/** The parameters that name a repository in a REST route. */
export function pathOf({ owner, name }: RepoRef): { owner: string; repo: string } {
  return { owner, repo: name };
}

/** Shows that an issue, a comment or a review has been seen. It is safe to repeat. */
export async function markSeen(github: GitHub, id: string): Promise<void> {
  const mutation = 'mutation($id: ID!) { addReaction(input: { subjectId: $id, content: EYES }) { clientMutationId } }';
  await github.read({ action: 'react to the comment', permission: 'issues: write' }, (api) =>
    api.graphql(mutation, { id }),
  );
}
