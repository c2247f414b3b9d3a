import { Octokit } from '@octokit/core';
import { paginateRest } from '@octokit/plugin-paginate-rest';
import type { Log } from '../core/log.ts';
import { backOff, retry } from '../core/retry.ts';
import { formatDuration } from '../core/text.ts';
import { httpFetch } from '../system/http.ts';
import { timeLimited } from '../system/time-limit.ts';
import { explain, GitHubError, type Purpose, rateLimitWaitMs } from './errors.ts';
import type { GitHubHost } from './host.ts';
import { HOW_TO_SIGN_IN, type Token } from './token.ts';

const PagingOctokit = Octokit.plugin(paginateRest);
export type Api = InstanceType<typeof PagingOctokit>;

const MAX_ATTEMPTS = 4;
const MAX_WAIT_MS = 5 * 60_000;
const REQUEST_TIMEOUT_MS = 60_000;

export interface GitHubOptions {
  host: GitHubHost;
  token: Token | undefined;
  version: string;
  log: Log;
  signal: AbortSignal;
  /** Whatever a command has missed, this run's credentials are never posted. */
  maskOwn?(text: string): string;
}

/** Every call says what it is for, so that a failure can name the cause and the fix. */
export class GitHub {
  readonly #api: Api;

  constructor(private readonly options: GitHubOptions) {
    const { host, token, version, log, signal, maskOwn } = options;
    const fetch: typeof httpFetch = async (url, init) => {
      log.debug(`GitHub: ${init?.method} ${url}`);
      const sent = typeof init?.body === 'string' && maskOwn ? maskOwn(init.body) : init?.body;
      const limit = timeLimited(signal, REQUEST_TIMEOUT_MS);
      try {
        const response = await httpFetch(url, { ...init, body: sent, signal: limit });
        // Octokit would take a body that stalls or breaks off for an empty one.
        const body = await response.arrayBuffer();
        return Object.assign(response, {
          arrayBuffer: async () => body,
          text: async () => new TextDecoder().decode(body),
        });
      } catch (error) {
        if (!limit.aborted || signal.aborted) throw error;
        const waited = formatDuration(REQUEST_TIMEOUT_MS);
        log.warn(`GitHub has not answered a request within ${waited}.`);
        throw new Error(`timed out after ${waited}`);
      }
    };
    this.#api = new PagingOctokit({
      baseUrl: host.apiUrl,
      userAgent: `planwerk-agent/${version}`,
      request: { fetch },
      log: { debug: () => {}, info: () => {}, warn: log.debug, error: log.debug },
    });
    // Read for each request, since an App's token is replaced while the run goes on.
    this.#api.hook.before('request', ({ headers }) => {
      if (token) headers.authorization = `token ${token.value}`;
    });
    this.#api.graphql = this.#api.graphql.defaults({ baseUrl: host.graphqlUrl, url: host.graphqlUrl });
  }

  /** The same client, stopped by another signal. */
  until(signal: AbortSignal): GitHub {
    return new GitHub({ ...this.options, signal });
  }

  /** Tried again after a server error, a lost connection or a rate limit. */
  read<T>(purpose: Purpose, call: (api: Api) => Promise<T>): Promise<T> {
    return this.#send(purpose, call, true);
  }

  /** Tried again only after a rate limit, which GitHub applies before it acts. */
  write<T>(purpose: Purpose, call: (api: Api) => Promise<T>): Promise<T> {
    return this.#send(purpose, call, false);
  }

  #send<T>(purpose: Purpose, call: (api: Api) => Promise<T>, repeatable: boolean): Promise<T> {
    const { token, log, signal } = this.options;
    const waitAfter = (error: unknown, failures: number): number => {
      const wait = rateLimitWaitMs(error, failures, Date.now());
      if (wait === undefined) {
        const failure = explain(error, purpose, token);
        if (!repeatable || !failure.outcomeUnknown || failures === MAX_ATTEMPTS) throw failure;
        return backOff(failures, 250);
      }
      if (failures === MAX_ATTEMPTS || wait > MAX_WAIT_MS) {
        const fix = `Try again in ${formatDuration(wait)}${token ? '' : `, or ${HOW_TO_SIGN_IN} for a higher limit`}.`;
        throw new GitHubError(`Could not ${purpose.action}: GitHub's rate limit is used up. ${fix}`, 429, true);
      }
      log.warn(`GitHub's rate limit was reached. Waiting ${formatDuration(wait)} to ${purpose.action}.`);
      return wait;
    };
    return retry(() => call(this.#api), { signal, waitAfter });
  }
}
