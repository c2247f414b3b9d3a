import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Remote } from '../git/remote.ts';
import type { GitHubHost } from './host.ts';

export interface Token {
  value: string;
  /** Where it came from, for messages. */
  source: string;
}

export const HOW_TO_SIGN_IN = 'set GH_TOKEN or run `gh auth login`';

export async function findToken(env: NodeJS.ProcessEnv, host: GitHubHost): Promise<Token | undefined> {
  for (const source of ['GH_TOKEN', 'GITHUB_TOKEN']) {
    const value = env[source]?.trim();
    if (value) return { value, source };
  }
  const args = ['auth', 'token', '--hostname', new URL(host.serverUrl).host];
  const answer = await promisify(execFile)('gh', args, { env, timeout: 10_000 }).catch(() => undefined);
  const value = answer?.stdout.trim();
  return value ? { value, source: '`gh auth token`' } : undefined;
}

/** `name` is `owner/repo` or `owner/repo.wiki`. */
export function githubRemote(host: GitHubHost, name: string, token: Token | undefined): Remote {
  const credentials = token && `x-access-token:${token.value}`;
  return { url: `${host.serverUrl}/${name}.git`, label: name, credentials, helpers: false };
}
