import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { UserError } from '../../core/errors.ts';
import type { FileEntry, FileSource } from '../../core/files.ts';
import { type RepoRef, repoFromName, repoFromRemote, repoName } from '../../core/references.ts';
import { Checkout } from '../../git/checkout.ts';
import { pin } from '../../git/pin.ts';
import { RemoteError } from '../../git/remote.ts';
import { Tree } from '../../git/tree.ts';
import { HOW_TO_SIGN_IN } from '../../github/token.ts';
import { pathInside } from '../../system/paths.ts';
import type { Services } from '../services.ts';
import type { Workspace } from '../workspace.ts';

export interface WikiOptions {
  wiki: boolean;
  noWiki: boolean;
  wikiRef: string | undefined;
  wikiRepo: string | undefined;
  wikiMemory?: string[];
}

/** Where a wiki is, in a form that outlasts the run. `repo` is `owner/repo`, and `path` is absolute. */
export type WikiAddress = { kind: 'github'; server: string; repo: string } | { kind: 'directory'; path: string };

/** A wiki that pages can be proposed for, whether or not it has any. */
export interface WikiTarget {
  /** `owner/repo.wiki`, or a directory as the user wrote it. */
  label: string;
  address: WikiAddress;
}

export interface Wiki extends WikiTarget {
  /** Undefined for a directory that is no clean git checkout. */
  commit: string | undefined;
  /** The ordinary pages that count as memory. */
  memoryPages?: string[];
  files(): Promise<FileSource>;
}

export interface WikiOutcome {
  /** Undefined when the wiki is off, absent or unreadable. */
  wiki?: Wiki;
  /** A GitHub wiki that is empty or does not exist yet. */
  absent?: WikiTarget;
  /** Why it is not the wiki as it is now. Already logged; reports repeat it. */
  notice?: string;
  /** The run goes without pages that exist, or may exist. */
  lacking?: boolean;
}

/** Fixes the wiki at one commit for this run, with one `ls-remote`. */
export async function resolveWiki(
  services: Services,
  workspace: Workspace,
  options: Partial<WikiOptions>,
  target: RepoRef | undefined,
): Promise<WikiOutcome> {
  const outcome = await findWiki(services, workspace, options, target);
  if (outcome.wiki && options.wikiMemory?.length) outcome.wiki.memoryPages = options.wikiMemory;
  return outcome;
}

async function findWiki(
  services: Services,
  workspace: Workspace,
  options: Partial<WikiOptions>,
  target: RepoRef | undefined,
): Promise<WikiOutcome> {
  if (!options.wiki || options.noWiki) return {};
  const { wikiRepo, wikiRef } = options;
  const repo = wikiRepo === undefined ? target : githubRepoOf(wikiRepo, services.host.serverUrl);
  if (!repo && wikiRepo !== undefined) return { wiki: await directoryWiki(services, workspace, wikiRepo, wikiRef) };
  const outcome: WikiOutcome = repo
    ? await githubWiki(services, repo, wikiRef)
    : {
        notice: 'No wiki was read, because this checkout has no GitHub remote. Name one with --wiki-repo.',
        lacking: true,
      };
  if (outcome.notice) {
    const meantDirectory = !outcome.wiki && wikiRepo && existsSync(resolve(services.cwd, wikiRepo));
    services.log.warn(outcome.notice + (meantDirectory ? ` For the directory, write ./${wikiRepo}.` : ''));
  }
  return outcome;
}

/** `a/b` always means GitHub: if a directory of that name won, a pull request could add one. */
function githubRepoOf(source: string, serverUrl: string): RepoRef | undefined {
  const repo = repoFromName(source) ?? repoFromRemote(source.replace(/(\/[^/]+\/[^/]+)\/wiki\/?$/, '$1'), serverUrl);
  if (!repo && source.includes('://')) {
    throw new UserError(`--wiki-repo takes owner/repo on ${serverUrl}, or a local directory.`);
  }
  return repo && { ...repo, name: repo.name.replace(/\.wiki$/, '') };
}

async function githubWiki(services: Services, repo: RepoRef, ref: string | undefined): Promise<WikiOutcome> {
  const label = `${repoName(repo)}.wiki`;
  const clone = await services.githubClone(label);
  const address = { kind: 'github', server: services.host.serverUrl, repo: repoName(repo) } as const;
  const target = { label, address };
  const firstPage = howToCreateWiki(address);
  try {
    const pinned = await pin(clone, ref);
    if (!pinned) return { absent: target, notice: `No wiki was read, because ${label} has no pages yet.` };
    const { commit, tree, staleBecause, outdated } = pinned;
    const notice = staleBecause && `${staleBecause}, so its last copy (${commit.slice(0, 7)}) was used.`;
    return { wiki: { ...target, commit, files: tree }, notice, lacking: outdated };
  } catch (error) {
    if (!(error instanceof RemoteError)) throw error;
    const neverCreated = await wasNeverCreated(services, repo, error);
    const fixes = {
      missing: neverCreated ? firstPage : `Check that ${repoName(repo)} exists and that the token may read it.`,
      denied: clone.remote.credentials
        ? 'Check that the token may read that repository.'
        : `${firstPage} For a private one, ${HOW_TO_SIGN_IN}.`,
      unreachable: 'There is no earlier copy to use.',
    };
    const absent = error.fault === 'missing' ? target : undefined;
    return {
      absent,
      notice: `No wiki was read, because ${error.message}. ${fixes[error.fault]}`,
      lacking: !neverCreated,
    };
  }
}

/** GitHub answers alike for a wiki without a first page and for a repository that we may not see. */
async function wasNeverCreated(services: Services, repo: RepoRef, { fault, forbidden }: RemoteError): Promise<boolean> {
  const clone = await services.githubClone(repoName(repo));
  const askedToSignIn = fault === 'denied' && !forbidden && !clone.remote.credentials;
  if (fault !== 'missing' && !askedToSignIn) return false;
  try {
    await clone.resolve(undefined);
    return true;
  } catch (error) {
    if (error instanceof RemoteError) return false;
    throw error;
  }
}

export function howToCreateWiki({ server, repo }: { server: string; repo: string }): string {
  return `A wiki exists once its first page is saved at ${server}/${repo}/wiki.`;
}

async function directoryWiki(
  services: Services,
  workspace: Workspace,
  label: string,
  ref: string | undefined,
): Promise<Wiki> {
  const { files, path, origin } = await workspace.locate(label, '--wiki-repo');
  const directory = 'disk' in origin ? origin.disk : resolve(services.cwd, label);
  const target: WikiTarget = { label, address: { kind: 'directory', path: directory } };
  if ('base' in origin) {
    if (ref !== undefined) throw new UserError(`--wiki-ref cannot pin ${label}, which is read from the base branch.`);
    return wikiAt(target, origin.base, path);
  }
  if (path !== '')
    throw new UserError(`--wiki-repo ${label} is a file. Name the folder that holds memory/ or review_patterns/.`);
  const checkout = await Checkout.find(services.git, origin.disk, services.scratch);
  const folder = (checkout && pathInside(checkout.root, origin.disk)) ?? '';
  const commit = await checkout?.commit(ref ?? 'HEAD');
  if (ref !== undefined && !commit) throw new UserError(`${label} has no branch, tag or commit "${ref}".`);
  if (
    checkout &&
    commit &&
    (ref !== undefined || ((await checkout.tracks(folder)) && !(await checkout.isDirty(folder))))
  ) {
    return wikiAt(target, new Tree(checkout.git, commit), folder);
  }
  const remembered = asFirstRead(files);
  return { ...target, commit: undefined, files: async () => remembered };
}

/** A directory can change during the run, and a write must be judged by what the run saw. */
function asFirstRead(files: FileSource): FileSource {
  const listings = new Map<string, FileEntry[]>();
  const contents = new Map<string, Uint8Array | undefined>();
  return {
    async list(path: string): Promise<FileEntry[]> {
      const entries = listings.get(path) ?? (await files.list(path));
      listings.set(path, entries);
      return entries;
    },
    async read(entries: readonly FileEntry[]): Promise<Uint8Array[]> {
      const unread = entries.filter(({ path }) => !contents.has(path));
      const bytes = await files.read(unread);
      for (const [index, { path }] of unread.entries()) contents.set(path, bytes[index]);
      return entries.map(({ path }) => contents.get(path) ?? new Uint8Array());
    },
  };
}

function wikiAt(target: WikiTarget, commit: Tree, folder: string): Wiki {
  return { ...target, commit: commit.id, files: async () => new Tree(commit.git, `${commit.id}:${folder}`) };
}
