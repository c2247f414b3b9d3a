import type { Git } from '../git.ts';

export interface Identity {
  name: string;
  email: string;
}

const ACTIONS = { name: 'github-actions[bot]', email: '41898282+github-actions[bot]@users.noreply.github.com' };
const NOBODY = { name: 'planwerk-agent', email: 'planwerk-agent@noreply.invalid' };

/** Who the user's own commits would be by. A machine with no identity, such as a CI runner, gets a stand-in. */
export async function findIdentity(git: Git, env: NodeJS.ProcessEnv): Promise<Identity> {
  const name = env.GIT_AUTHOR_NAME || (await git.optional(['config', 'user.name']));
  const email = env.GIT_AUTHOR_EMAIL || (await git.optional(['config', 'user.email'])) || env.EMAIL;
  if (name && email) return { name, email };
  return env.GITHUB_ACTIONS ? ACTIONS : NOBODY;
}
