import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Git, GitSettings } from '../git.ts';

export interface Identity {
  name: string;
  email: string;
  /** What makes a git without the user's config sign as theirs does. Undefined if theirs does not. */
  signing?: GitSettings;
}

const ACTIONS = { name: 'github-actions[bot]', email: '41898282+github-actions[bot]@users.noreply.github.com' };
const NOBODY = { name: 'planwerk-agent', email: 'planwerk-agent@noreply.invalid' };

/** Who the user's own commits would be by. A machine with no identity, such as a CI runner, gets a stand-in. */
export async function findIdentity(git: Git, env: NodeJS.ProcessEnv): Promise<Identity> {
  const name = env.GIT_AUTHOR_NAME || (await git.optional(['config', 'user.name']));
  const email = env.GIT_AUTHOR_EMAIL || (await git.optional(['config', 'user.email'])) || env.EMAIL;
  const standIn = env.GITHUB_ACTIONS ? ACTIONS : NOBODY;
  return { ...(name && email ? { name, email } : standIn), signing: await findSigning(git, env) };
}

async function findSigning(git: Git, env: NodeJS.ProcessEnv): Promise<GitSettings | undefined> {
  if ((await git.optional(['config', '--type=bool', 'commit.gpgSign'])) !== 'true') return undefined;
  const listed = await git.optional(['config', '-z', '--get-regexp', '^(gpg\\.|user\\.signingkey$)']);
  const settings = Object.fromEntries(
    (listed ?? '')
      .split('\0')
      .filter(Boolean)
      .map((entry) => entry.split(/\n(.*)/s, 2)),
  );
  const home = env.HOME || homedir();
  // Signing with SSH takes git 2.34, which does not look for its config in the home once told not to.
  const keys: Record<string, string> =
    settings['gpg.format'] === 'ssh' ? { HOME: home } : { GNUPGHOME: env.GNUPGHOME ?? join(home, '.gnupg') };
  return { config: { ...settings, 'commit.gpgSign': 'true' }, env: keys };
}
