import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../../core/errors.ts';
import { repoFromName, repoName } from '../../../core/references.ts';
import { plural } from '../../../core/text.ts';
import { RemoteError } from '../../../git/remote.ts';
import { WIKI_FOLDER } from '../../../knowledge/mirror/layout.ts';
import { hostedWiki, type MirrorState } from '../../../knowledge/mirror/state.ts';
import { syncCommits } from '../../../knowledge/mirror/sync-commits.ts';
import { type SyncTarget, syncItems } from '../../../knowledge/mirror/sync-items.ts';
import { copyWiki } from '../../../knowledge/mirror/wiki-copy.ts';
import { resolveWiki } from '../../../pipeline/context/wiki.ts';
import type { Services } from '../../../pipeline/services.ts';
import { Workspace } from '../../../pipeline/workspace.ts';

export interface SyncOptions {
  full: boolean;
  wikiRef: string | undefined;
  wikiRepo: string | undefined;
}

export interface Sync extends SyncTarget {
  /** Where the mirror lives. During `--full`, `directory` is the new one beside it. */
  home: string;
  services: Services;
  options: SyncOptions;
  state: MirrorState;
}

/** Each updates its files and the state, and resolves to its line of the output. Scripts parse those lines. */
export const PARTS = [itemsPart, historyPart, wikiPart];

async function itemsPart(sync: Sync): Promise<string> {
  const { state, options, services } = sync;
  const { cursor, listed, fetched, removed, issues, pulls, unlisted } = await syncItems(sync, state.items ?? {});
  const changed = fetched > 0 || removed > 0 || options.full;
  state.items = {
    cursor,
    changed_at: changed ? new Date().toISOString() : state.items?.changed_at,
    // A shortfall is a deletion during this sync, which the next one must still notice.
    ...(unlisted > 0 && { unlisted }),
  };
  if (removed > 0) services.log.info(`Removed ${plural(removed, 'item')} that GitHub no longer has here.`);
  return `items: ${listed} listed, ${fetched} fetched, ${issues + pulls} in the mirror (${issues} issues, ${pulls} pull requests)`;
}

async function historyPart(sync: Sync): Promise<string> {
  const { added, total, replaced } = await syncCommits(sync);
  return replaced
    ? `history: replaced, ${total} commits in the mirror`
    : `history: ${added} new commits, ${total} in the mirror`;
}

async function wikiPart(sync: Sync): Promise<string> {
  const { services, options, repo, directory, state } = sync;
  services.progress.stage('Copying the wiki');
  const wanted = { ...options, wiki: true, noWiki: false };
  const { wiki } = await resolveWiki(services, new Workspace(services.cwd), wanted, repo);
  if (!wiki) return withoutWiki(sync);
  const { label, commit } = wiki;
  const line = `wiki: ${label}${commit ? ` at ${commit.slice(0, 7)}` : ''}`;
  if (commit && commit === state.wiki?.commit && existsSync(join(directory, WIKI_FOLDER))) return `${line}, unchanged`;
  const hosted = hostedWiki(label);
  const origin = hosted && `${services.host.serverUrl}/${label}.git`;
  await copyWiki(services.git, directory, { files: await wiki.files(), origin });
  state.wiki = { repo: hosted ?? label, commit };
  // Without a commit, nothing else would tell cached results that the pages may have changed.
  if (!commit) state.items = { ...state.items, changed_at: new Date().toISOString() };
  return line;
}

/** Only a warning, unless a rebuild would lose the old mirror's copy to an outage. */
async function withoutWiki({ services, options, repo, home }: Sync): Promise<string> {
  const label = `${repoName(repoFromName(options.wikiRepo ?? '') ?? repo).replace(/\.wiki$/, '')}.wiki`;
  if (options.full && existsSync(join(home, WIKI_FOLDER))) {
    const gone = await (await services.githubClone(label)).resolve(undefined).then(
      (commit) => commit === undefined,
      (error: unknown) => error instanceof RemoteError && error.fault !== 'unreachable',
    );
    if (!gone) throw new UserError(`The new mirror is not whole without ${label}. Try again later.`);
  }
  return `wiki: ${label} not mirrored`;
}
