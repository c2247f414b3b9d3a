import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Log } from '../core/log.ts';
import type { Remote } from '../git/remote.ts';
import { type GitHubHost, isHostedByGitHub } from './host.ts';

export interface Token {
  value: string;
  /** Where it came from, for messages. */
  source: string;
}

export const HOW_TO_SIGN_IN = 'set GH_TOKEN or run `gh auth login`';

const HOSTED_VARIABLES = ['GH_TOKEN', 'GITHUB_TOKEN'];
const ENTERPRISE_VARIABLES = ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'];

export async function findToken(env: NodeJS.ProcessEnv, host: GitHubHost, log: Log): Promise<Token | undefined> {
  for (const source of variablesFor(env, host)) {
    const value = env[source]?.trim();
    if (value) return { value, source };
  }
  const args = ['auth', 'token', '--hostname', new URL(host.serverUrl).host];
  const answer = await promisify(execFile)('gh', args, { env, timeout: 10_000 }).catch(() => undefined);
  const value = answer?.stdout.trim();
  if (value) return { value, source: '`gh auth token`' };
  if (!isHostedByGitHub(host.serverUrl) && !isLoopback(host)) {
    const unused = HOSTED_VARIABLES.find((name) => env[name]?.trim());
    const reason = unused ? `${unused} is for github.com, and is not sent to` : 'There is no token for';
    log.warn(`${reason} ${host.serverUrl}. For an Enterprise Server, set GH_ENTERPRISE_TOKEN.`);
  }
  return undefined;
}

/** As `gh` does, so that a token for github.com does not go to another company's server, nor the other way round. */
function variablesFor(env: NodeJS.ProcessEnv, host: GitHubHost): string[] {
  if (isHostedByGitHub(host.serverUrl)) return HOSTED_VARIABLES;
  // A workflow's token is for the server that runs it, whatever its variable is called.
  const runsThisWorkflow = env.GITHUB_ACTIONS === 'true' && env.GITHUB_SERVER_URL?.trim();
  return [...ENTERPRISE_VARIABLES, ...(runsThisWorkflow || isLoopback(host) ? HOSTED_VARIABLES : [])];
}

/** A stand-in or a proxy on the user's own machine. */
function isLoopback({ serverUrl, apiUrl }: GitHubHost): boolean {
  return [serverUrl, apiUrl].every((url) => /^(localhost|127\.0\.0\.1|\[::1\])$/.test(new URL(url).hostname));
}

/** `name` is `owner/repo` or `owner/repo.wiki`. */
export function githubRemote(host: GitHubHost, name: string, token: Token | undefined): Remote {
  return {
    url: `${host.serverUrl}/${name}.git`,
    label: name,
    helpers: false,
    get credentials(): string | undefined {
      return token && `x-access-token:${token.value}`;
    },
  };
}
