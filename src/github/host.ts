import { UserError } from '../core/errors.ts';

/** URLs have no final slash. */
export interface GitHubHost {
  serverUrl: string;
  apiUrl: string;
  graphqlUrl: string;
}

export function githubHost(env: NodeJS.ProcessEnv): GitHubHost {
  const givenApi = urlFrom(env, 'GITHUB_API_URL');
  const serverUrl =
    urlFrom(env, 'GITHUB_SERVER_URL') ??
    urlFrom(env, 'GH_HOST') ??
    // An Enterprise token must not go to github.com just because only the API's address was set.
    (givenApi ? new URL(givenApi).origin.replace('://api.', '://') : 'https://github.com');
  const apiUrl =
    givenApi ?? (isHostedByGitHub(serverUrl) ? serverUrl.replace('://', '://api.') : `${serverUrl}/api/v3`);
  const graphqlUrl = urlFrom(env, 'GITHUB_GRAPHQL_URL') ?? `${apiUrl.replace(/\/v3$/, '')}/graphql`;
  return { serverUrl, apiUrl, graphqlUrl };
}

/** Any other is an Enterprise Server. */
export function isHostedByGitHub(serverUrl: string): boolean {
  return /^github\.com$|\.ghe\.com$/.test(new URL(serverUrl).host);
}

function urlFrom(env: NodeJS.ProcessEnv, name: string): string | undefined {
  const value = env[name]?.trim();
  if (!value) return undefined;
  const url = URL.parse(value.includes('://') ? value : `https://${value}`);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new UserError(`${name} is not a web address. Write it like https://github.example.com.`);
  }
  return (url.origin + url.pathname).replace(/\/$/, '');
}
