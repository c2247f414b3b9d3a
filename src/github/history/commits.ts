import { type RepoRef, repoName } from '../../core/references.ts';
import type { GitHub } from '../client.ts';
import { nextCursor } from '../paging.ts';
import type { BranchCommit } from './model.ts';
import type { ReferenceNode } from './nodes.ts';
import { type Connection, nodesOf, Pager } from './pager.ts';
import { COMMITS } from './queries.ts';

interface CommitNode {
  oid: string;
  committedDate: string;
  associatedPullRequests: Pick<Connection<ReferenceNode & { merged: boolean }>, 'nodes'> | null;
}

interface Answer {
  repository: {
    nameWithOwner: string;
    object: { oid: string; history: Connection<CommitNode> & { totalCount: number } } | null;
  };
}

export interface CommitPage {
  head: string;
  /** Of the whole history. */
  total: number;
  /** Newest first. */
  commits: BranchCommit[];
  /** Null on the last page. */
  next: string | null;
}

/** The default branch from its tip, or from the page after `previous`. An empty repository has no page. */
export async function* commitPages(github: GitHub, repo: RepoRef, previous?: CommitPage): AsyncGenerator<CommitPage> {
  const action = `read the commits of ${repoName(repo)}`;
  const pager = new Pager(github, { action, permission: 'contents: read' });
  for (let page = previous; page?.next !== null; ) {
    // Later pages name the commit, since the branch may move meanwhile.
    const position = { head: page?.head ?? 'HEAD', after: page?.next };
    const { repository }: Answer = await pager.query(COMMITS, (fit) => ({ ...repo, ...position, size: fit(100) }));
    if (!repository.object) return;
    const { oid, history } = repository.object;
    page = {
      head: oid,
      total: history.totalCount,
      commits: nodesOf(history).map((node) => commitOf(node, repository.nameWithOwner)),
      next: nextCursor(history),
    };
    yield page;
  }
}

function commitOf({ oid, committedDate, associatedPullRequests }: CommitNode, repo: string): BranchCommit {
  const pull = nodesOf(associatedPullRequests).find(
    ({ merged, repository }) => merged && repository.nameWithOwner === repo,
  );
  return { sha: oid, committedAt: committedDate, pr: pull?.number ?? 0 };
}
