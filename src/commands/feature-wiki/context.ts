import { UserError } from '../../core/errors.ts';
import { type ItemRef, parseItemRef, type RepoRef, repoFromName, sameRepo } from '../../core/references.ts';
import { renderJson, stripControl } from '../../core/text.ts';
import type { Models } from '../../pipeline/models.ts';
import type { Runtime, Services } from '../../pipeline/services.ts';
import { remoteRepos } from '../../pipeline/subject/local.ts';
import { Store, storeDirectory } from './pages/store.ts';

/** What the feature wiki's work is done with. */
export interface WikiContext {
  services: Services;
  store: Store;
  /** Asked for only when a session is needed, so that a repeated or unmerged pull request needs no model. */
  models(): Promise<Models>;
  now(): Date;
  /** Ends the sessions of one question. */
  cancelled?: AbortSignal;
  /** Told of each tool call, such as `wiki_search invoice`. */
  onToolCall?(summary: string, failed: boolean): void;
}

export function openStore(services: Services): Promise<Store> {
  return Store.open(storeDirectory(services.cwd, services.env), services);
}

/** `CODEBASE_WIKI_REPOS`. Empty allows every repository. */
export function allowedRepos(env: NodeJS.ProcessEnv): RepoRef[] {
  return (env.CODEBASE_WIKI_REPOS ?? '')
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((name) => {
      const repo = repoFromName(name);
      if (!repo) throw new UserError(`CODEBASE_WIKI_REPOS holds "${name}". Write it as owner/repo,owner/other.`);
      return repo;
    });
}

export function isAllowed(repo: RepoRef, allowed: RepoRef[]): boolean {
  return allowed.length === 0 || allowed.some((other) => sameRepo(repo, other));
}

/** A bare number belongs to the one allowed repository, else to GITHUB_REPOSITORY, else to this checkout's origin. */
export async function pullRef(services: Services, written: string): Promise<ItemRef> {
  const allowed = allowedRepos(services.env);
  const origin = async (): Promise<RepoRef | undefined> => {
    const checkout = /^\s*#?\d+\s*$/.test(written) ? await services.checkout() : undefined;
    return checkout && (await remoteRepos(services, checkout)).get('origin');
  };
  const defaultRepo =
    allowed.length === 1 ? allowed[0] : (repoFromName(services.env.GITHUB_REPOSITORY ?? '') ?? (await origin()));
  return parseItemRef(written, 'pull', { serverUrl: services.host.serverUrl, defaultRepo });
}

export function printText({ print }: Runtime, text: string): void {
  print(`${stripControl(text)}\n`);
}

export function printJson({ print }: Runtime, value: unknown): void {
  print(renderJson(value));
}
