import { UserError } from './errors.ts';

export interface RepoRef {
  owner: string;
  name: string;
}

/** A pull request or an issue. */
export interface ItemRef {
  repo: RepoRef;
  number: number;
}

export function repoName(repo: RepoRef): string {
  return `${repo.owner}/${repo.name}`;
}

export function itemName(item: ItemRef): string {
  return `${repoName(item.repo)}#${item.number}`;
}

export function sameRepo(a: RepoRef, b: RepoRef): boolean {
  return repoName(a).toLowerCase() === repoName(b).toLowerCase();
}

/** `owner/repo`, with or without `.git`; undefined for anything else. */
export function repoFromName(text: string): RepoRef | undefined {
  const [, owner, name] = /^(\w[\w-]*)\/([\w.-]+?)(?:\.git)?\/?$/.exec(text) ?? [];
  return owner && name && !/^\.\.?$/.test(name) ? { owner, name } : undefined;
}

/** The repository that a git remote names, over HTTP or SSH, if it is on this server. */
export function repoFromRemote(remote: string, serverUrl: string): RepoRef | undefined {
  const url = URL.parse(remote.includes('://') ? remote : `ssh://${remote.replace(':', '/')}`);
  const server = new URL(serverUrl).hostname;
  // GitHub serves SSH on port 443 under `ssh.`.
  const onServer = [server, `ssh.${server}`, `www.${server}`].includes(url?.hostname.toLowerCase() ?? '');
  return url && onServer ? repoFromName(url.pathname.replace(/^\/+/, '')) : undefined;
}

export function parseRepoRef(input: string, serverUrl: string): RepoRef {
  const text = input.trim();
  const repo = repoFromName(pathOnServer(text, serverUrl) ?? text) ?? repoFromRemote(text, serverUrl);
  if (!repo) throw new UserError(`"${input}" is not a repository. Write owner/repo or ${serverUrl}/owner/repo.`);
  return repo;
}

const ITEM_KINDS = { pull: 'a pull request', issues: 'an issue' };

export interface ReferenceContext {
  serverUrl: string;
  /** The repository that a bare number belongs to. */
  defaultRepo?: RepoRef;
}

export function parseItemRef(input: string, kind: keyof typeof ITEM_KINDS, context: ReferenceContext): ItemRef {
  const text = input.trim();
  const path = pathOnServer(text, context.serverUrl);
  const form =
    path === undefined
      ? /^(?:(?<repo>[^#]+)#|#?)(?<number>[1-9]\d{0,8})$/
      : /^(?<repo>[^/]+\/[^/]+)\/(?<kind>pull|issues)\/(?<number>[1-9]\d{0,8})(?:\/|$)/;
  const found = form.exec(path ?? text)?.groups;
  if (found?.kind && found.kind !== kind) {
    const actual = kind === 'pull' ? ITEM_KINDS.issues : ITEM_KINDS.pull;
    throw new UserError(`${text} is ${actual}, and this command needs ${ITEM_KINDS[kind]}.`);
  }
  const repo = found?.repo ? repoFromName(found.repo) : context.defaultRepo;
  if (found && repo) return { repo, number: Number(found.number) };
  if (found && !found.repo) {
    throw new UserError(`"${text}" names no repository. Write owner/repo#${found.number}, or set GITHUB_REPOSITORY.`);
  }
  throw new UserError(
    `"${input}" is not ${ITEM_KINDS[kind]}. Write owner/repo#123 or ${context.serverUrl}/owner/repo/${kind}/123.`,
  );
}

/** Undefined when the text is no URL. Another host is refused, so that a token never follows a pasted link. */
function pathOnServer(text: string, serverUrl: string): string | undefined {
  const server = new URL(serverUrl);
  const url = URL.parse(text.startsWith(`${server.host}/`) ? `${server.protocol}//${text}` : text);
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  if (url.host.replace(/^www\./, '') !== server.host) {
    throw new UserError(
      `That link is on ${url.host}, but the GitHub server is ${server.host}. To use it, set GITHUB_SERVER_URL=${url.origin}.`,
    );
  }
  return url.pathname.slice(1);
}
