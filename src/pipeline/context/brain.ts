import type { Tool } from '../../claude/tools/tool.ts';
import { type RepoRef, repoName } from '../../core/references.ts';
import { mirrorDirectory } from '../../knowledge/mirror/layout.ts';
import { hostedWiki, type Mirror, openMirror } from '../../knowledge/mirror/state.ts';
import type { Services } from '../services.ts';
import type { Wiki, WikiOptions } from './wiki.ts';

export interface BrainOptions {
  brain: boolean;
  noBrain: boolean;
}

export const OTHER_WIKI =
  'The search leaves out wiki pages, because the mirror does not hold this wiki at this ref. Run `planwerk-agent brain sync` with the same --wiki-repo and --wiki-ref.';

/** The mirror that a session may search. */
export interface Brain {
  /** Its part of a cache key. */
  revision: unknown;
  searchTool(): Promise<Tool>;
}

/** Reads the mirror's state and nothing more: the index is first opened when a session searches. */
export async function resolveBrain(
  services: Services,
  options: Partial<BrainOptions & WikiOptions>,
  repo: RepoRef | undefined,
  wiki: Wiki | undefined,
): Promise<Brain | undefined> {
  if (!options.brain || options.noBrain) return undefined;
  const { log, directories } = services;
  const mirror = repo && (await openMirror(mirrorDirectory(directories.cache, repo)));
  if (!mirror) {
    log.warn(whyNoBrain(repo));
    return undefined;
  }
  const withWiki = mirrorsWiki(mirror, wiki, options);
  if (wiki && !withWiki) log.info(OTHER_WIKI);
  const searched = { mirror, withoutWiki: withWiki ? undefined : "The wiki's pages are not searched in this run." };
  return {
    revision: { items: mirror.items, withWiki, wiki: withWiki ? mirror.wiki?.commit : undefined },
    searchTool: async () => (await import('./brain-tool.ts')).brainSearchTool(services, async () => searched),
  };
}

export function whyNoBrain(repo: RepoRef | undefined): string {
  return repo
    ? `--brain has no effect, because ${repoName(repo)} has no finished mirror. Run \`planwerk-agent brain sync ${repoName(repo)}\`.`
    : '--brain has no effect, because this checkout has no GitHub remote.';
}

/** A mirror holds a wiki whatever the user chose, so a search must not get round the opt-in, the source or the pin. */
export function mirrorsWiki(
  { wiki: copy }: Mirror,
  wiki: Wiki | undefined,
  { wikiRef }: Partial<WikiOptions>,
): boolean {
  if (!wiki || !copy) return false;
  if (wiki.commit && wiki.commit === copy.commit) return true;
  const folded = (name: string | undefined): string | undefined => hostedWiki(name)?.toLowerCase() ?? name;
  return !wikiRef && folded(wiki.label) === folded(copy.repo);
}
