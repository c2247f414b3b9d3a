import { isIPv4 } from 'node:net';
import { UserError } from '../../../core/errors.ts';
import type { RepoRef } from '../../../core/references.ts';
import { allowedRepos } from '../context.ts';

export const WEBHOOK_PATH = '/webhooks/github';
export const DEV_DIGEST_PATH = '/codebase-wiki/v1/dev/schedules/daily-digest';

export interface ServerSettings {
  secret: string | undefined;
  token: string | undefined;
  repos: RepoRef[];
}

export function webhookSecret(env: NodeJS.ProcessEnv): string | undefined {
  return env.GITHUB_WEBHOOK_SECRET?.trim() || undefined;
}

export function isLoopback(host: string): boolean {
  return /^(localhost|::1|\[::1\])$/i.test(host) || (isIPv4(host) && host.startsWith('127.'));
}

/** Refuses settings that would leave a server on `host` open to other machines. */
export function serverSettings(env: NodeJS.ProcessEnv, host: string): ServerSettings {
  const secret = webhookSecret(env);
  const token = env.CODEBASE_WIKI_TOKEN?.trim() || undefined;
  const missing = [!secret && 'GITHUB_WEBHOOK_SECRET', !token && 'CODEBASE_WIKI_TOKEN'].filter(Boolean);
  if (!isLoopback(host) && missing.length > 0) {
    throw new UserError(
      `Other machines can reach --host ${host}, so set ${missing.join(' and ')}. \`openssl rand -hex 32\` makes a value.`,
    );
  }
  if (token && !/^[!-~]{16,}$/.test(token))
    throw new UserError('CODEBASE_WIKI_TOKEN must be 16 or more ASCII characters, without spaces.');
  return { secret, token, repos: allowedRepos(env) };
}
