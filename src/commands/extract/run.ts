import { UserError } from '../../core/errors.ts';
import { parseRepoRef, type RepoRef } from '../../core/references.ts';
import { resolveWiki, type Wiki, type WikiOptions } from '../../pipeline/context/wiki.ts';
import { type PatternPage, readPatternPages } from '../../pipeline/context/wiki-patterns.ts';
import type { Services } from '../../pipeline/services.ts';
import { requireCheckout, requireOrigin } from '../../pipeline/subject/local.ts';
import type { LocalOptions } from '../../pipeline/subject/repository.ts';
import { Workspace } from '../../pipeline/workspace.ts';
import { checkPath } from '../../pipeline/write-back/check.ts';
import { catalogDestination, localDestination } from './checkout.ts';
import { type Choice, choosePatterns, requireChoice } from './choose.ts';
import { logSkipped, type Placement } from './files.ts';
import { pullRequestDestination } from './pull-request.ts';

export interface ExtractOptions extends Choice, LocalOptions, Pick<WikiOptions, 'wikiRef' | 'wikiRepo'> {
  toCatalog: boolean;
  overwrite: boolean;
}

/** Writes the chosen patterns, and prints where they went. */
export type Destination = (pages: PatternPage[], wiki: Wiki) => Promise<Placement>;

/** 1 when a chosen pattern was skipped. The others are written all the same. */
export async function runExtract(
  services: Services,
  written: string | undefined,
  options: ExtractOptions,
): Promise<number> {
  const { log } = services;
  requireChoice(services, options);
  const repo = await repoOf(services, written, options);
  const destination = await destinationOf(services, repo, options);
  const always = { ...options, wiki: true, noWiki: false };
  const { wiki, absent } = await resolveWiki(services, new Workspace(services.cwd), always, repo);
  if (!wiki && !absent) throw new UserError('extract cannot go on without the wiki.');
  const pages = wiki ? await readPatternPages(await wiki.files(), (message) => log.warn(message)) : [];
  const chosen = await choosePatterns(services, pages, options);
  if (!wiki || chosen.length === 0) {
    log.info(pages.length === 0 ? 'The wiki has no review patterns to extract.' : 'No pattern was chosen.');
    return 0;
  }

  const refused = chosen.flatMap((page) => {
    const reason = refusalOf(services, page);
    return reason ? [{ path: page.path, reason }] : [];
  });
  logSkipped(services, refused);
  const accepted = chosen.filter((page) => !refusalOf(services, page));
  if (accepted.length === 0) return 1;
  const { files, skipped } = await destination(accepted, wiki);
  logSkipped(services, skipped);
  if (files.length + skipped.length === 0) log.info('The chosen patterns are already there.');
  return refused.length + skipped.length > 0 ? 1 : 0;
}

async function repoOf(
  services: Services,
  written: string | undefined,
  { local, toCatalog, wikiRepo }: ExtractOptions,
): Promise<RepoRef | undefined> {
  if (written !== undefined) return parseRepoRef(written, services.host.serverUrl);
  if (wikiRepo !== undefined) return undefined;
  if (toCatalog) throw new UserError('Name the repository whose wiki to read, such as owner/repo.');
  return local ? requireOrigin(services, await requireCheckout(services, '--local')) : undefined;
}

function destinationOf(services: Services, repo: RepoRef | undefined, options: ExtractOptions): Promise<Destination> {
  if (options.local) return localDestination(services, options);
  if (options.toCatalog) return catalogDestination(services, options.overwrite);
  return pullRequestDestination(services, repo, options.overwrite);
}

function refusalOf({ secrets }: Services, { path, text }: PatternPage): string | undefined {
  return checkPath(path) ?? (secrets.redact(text) !== text ? 'it holds a secret' : undefined);
}
