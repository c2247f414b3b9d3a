import { type RepoRef, repoName } from '../core/references.ts';
import type { GitHub } from './client.ts';
import { pathOf } from './comments.ts';
import { GitHubError } from './errors.ts';

/** Asks once for each account. An author's association says nothing of this: a member may only have read access. */
export function writeAccessChecker(github: GitHub, repo: RepoRef): (login: string | undefined) => Promise<boolean> {
  const answers = new Map<string, Promise<boolean>>();
  return async (login) => {
    if (!login) return false;
    const answer = answers.get(login) ?? hasWriteAccess(github, repo, login);
    answers.set(login, answer);
    return answer;
  };
}

async function hasWriteAccess(github: GitHub, repo: RepoRef, username: string): Promise<boolean> {
  const purpose = { action: `check who may write to ${repoName(repo)}`, permission: 'metadata: read' };
  try {
    const { data } = await github.read(purpose, (api) =>
      api.request('GET /repos/{owner}/{repo}/collaborators/{username}/permission', { ...pathOf(repo), username }),
    );
    return data.permission === 'admin' || data.permission === 'write';
  } catch (error) {
    if (error instanceof GitHubError && error.status === 404) return false;
    throw error;
  }
}

/** Whether the token is a workflow's own `GITHUB_TOKEN`. The variable's name does not tell: any token fits in it. */
export async function isWorkflowToken(github: GitHub): Promise<boolean> {
  const { viewer } = await github.read({ action: 'ask whose token this is', permission: 'metadata: read' }, (api) =>
    api.graphql<{ viewer: { login: string } }>('query { viewer { login } }'),
  );
  return viewer.login === 'github-actions[bot]';
}
