import { type RepoRef, repoName } from '../core/references.ts';
import type { GitHub } from './client.ts';
import { pathOf } from './comments.ts';
import { GitHubError } from './errors.ts';

export interface Lineage {
  /** Its name today: GitHub follows a rename or a transfer. */
  repo: RepoRef;
  /** What it was forked from, nearest first. */
  ancestors: RepoRef[];
}

/** Undefined when it does not exist, or the token cannot see it. */
export async function getLineage(github: GitHub, repo: RepoRef): Promise<Lineage | undefined> {
  try {
    const { data } = await github.read({ action: `read ${repoName(repo)}`, permission: 'metadata: read' }, (api) =>
      api.request('GET /repos/{owner}/{repo}', pathOf(repo)),
    );
    const ancestors = [data.parent, data.source].flatMap((ancestor) => (ancestor ? [refOf(ancestor)] : []));
    return { repo: refOf(data), ancestors };
  } catch (error) {
    if (error instanceof GitHubError && (error.status === 403 || error.status === 404)) return undefined;
    throw error;
  }
}

function refOf({ owner, name }: { owner: { login: string }; name: string }): RepoRef {
  return { owner: owner.login, name };
}
