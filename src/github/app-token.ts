import { createAppAuth } from '@octokit/auth-app';
import { Octokit } from '@octokit/core';
import { messageOf, UserError } from '../core/errors.ts';
import type { Log } from '../core/log.ts';
import { repoFromName } from '../core/references.ts';
import type { Secrets } from '../core/secrets.ts';
import { httpFetch } from '../system/http.ts';
import { timeLimited } from '../system/time-limit.ts';
import type { GitHubHost } from './host.ts';
import type { Token } from './token.ts';

interface Context {
  env: NodeJS.ProcessEnv;
  log: Log;
  secrets: Secrets;
  signal: AbortSignal;
}

const RETRY_MS = 30_000;

/** A GitHub App's token, whose `value` is replaced halfway through its hour. */
export async function appToken({ env, log, secrets, signal }: Context, host: GitHubHost): Promise<Token> {
  const appId = env.PLANWERK_APP_ID?.trim();
  // A variable often has its line breaks written out.
  const privateKey = env.PLANWERK_APP_PRIVATE_KEY?.replaceAll('\\n', '\n').replaceAll('\r', '').trim();
  if (!appId || !privateKey)
    throw new UserError('A GitHub App needs both PLANWERK_APP_ID and PLANWERK_APP_PRIVATE_KEY.');
  const fetch: typeof httpFetch = (url, init) => httpFetch(url, { ...init, signal: timeLimited(signal, 60_000) });
  const app = new Octokit({
    authStrategy: createAppAuth,
    auth: { appId, privateKey },
    baseUrl: host.apiUrl,
    request: { fetch },
    log: { debug: () => {}, info: () => {}, warn: log.debug, error: log.debug },
  });
  const token = { value: '', source: 'the App in PLANWERK_APP_ID' };
  const renew = async (scope: object): Promise<void> => {
    const made = (await app.auth({ type: 'installation', refresh: true, ...scope })) as Record<
      'token' | 'expiresAt',
      string
    >;
    secrets.add(made.token);
    token.value = made.token;
    later(scope, Math.max(1000, (Date.parse(made.expiresAt) - Date.now()) / 2));
  };
  const later = (scope: object, ms: number): void => {
    const failed = (error: unknown): void => {
      log.debug(`The App's token was not renewed: ${messageOf(error)}`);
      later(scope, RETRY_MS);
    };
    setTimeout(() => renew(scope).catch(failed), ms).unref();
  };
  try {
    await renew(await installationOf(app, env));
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(
      `Could not sign in as the App ${appId} (${messageOf(error)}). Check its id, that PLANWERK_APP_PRIVATE_KEY is the whole .pem file, and that it is installed on the repository.`,
    );
  }
  return token;
}

/** With `GITHUB_REPOSITORY`, the token is good for that repository alone. */
async function installationOf(app: Octokit, env: NodeJS.ProcessEnv): Promise<object> {
  const repo = repoFromName(env.GITHUB_REPOSITORY ?? '');
  if (repo) {
    const { data } = await app.request('GET /repos/{owner}/{repo}/installation', {
      owner: repo.owner,
      repo: repo.name,
    });
    return { installationId: data.id, repositoryNames: [repo.name] };
  }
  const { data } = await app.request('GET /app/installations');
  if (data.length === 1) return { installationId: data[0]?.id };
  throw new UserError(
    `The App has ${data.length} installations. Set GITHUB_REPOSITORY to the owner/repo that it is to work on.`,
  );
}
