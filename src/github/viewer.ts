import type { GitHub } from './client.ts';

/** Whether the token is a workflow's own `GITHUB_TOKEN`. The variable's name does not tell: any token fits in it. */
export async function isWorkflowToken(github: GitHub): Promise<boolean> {
  const { viewer } = await github.read({ action: 'ask whose token this is', permission: 'metadata: read' }, (api) =>
    api.graphql<{ viewer: { login: string } }>('query { viewer { login } }'),
  );
  return viewer.login === 'github-actions[bot]';
}
