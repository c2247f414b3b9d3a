import { type Tool, ToolError } from '../../../claude/tools/tool.ts';
import { messageOf } from '../../../core/errors.ts';
import { repoName } from '../../../core/references.ts';
import { paragraphs } from '../../../core/template.ts';
import { mirrorDirectory } from '../../../knowledge/mirror/layout.ts';
import { type Mirror, openMirror } from '../../../knowledge/mirror/state.ts';
import { mirrorsWiki, OTHER_WIKI } from '../../../pipeline/context/brain.ts';
import { brainSearchTool } from '../../../pipeline/context/brain-tool.ts';
import type { Services } from '../../../pipeline/services.ts';
import { isWikiOn, SEARCH_IS_OFF, type Snapshot, type Target, WIKI_IS_OFF } from './snapshot.ts';

export function searchTool(services: Services, target: Target, current: () => Snapshot): Tool {
  return brainSearchTool(services, async () => {
    const snapshot = current();
    const options = await snapshot.options();
    if (!options.brain || options.noBrain) throw new ToolError(SEARCH_IS_OFF);
    const mirror = await mirrorOf(services, target);
    const withoutWiki = await whyWithoutWiki(snapshot, mirror);
    const heading = paragraphs(withoutWiki, `Search of ${mirror.repo}, mirror synced ${mirror.syncedAt}`);
    return { mirror, withoutWiki, heading };
  });
}

async function whyWithoutWiki(snapshot: Snapshot, mirror: Mirror): Promise<string | undefined> {
  const options = await snapshot.options();
  if (!isWikiOn(options)) return WIKI_IS_OFF;
  // A wiki that cannot be read does not spoil the search of the rest.
  const { wiki, notice } = await snapshot
    .wiki()
    .catch((error: unknown) => ({ wiki: undefined, notice: messageOf(error) }));
  if (!wiki) return notice ?? 'There is no wiki to search.';
  return mirrorsWiki(mirror, wiki, options) ? undefined : OTHER_WIKI;
}

async function mirrorOf({ directories }: Services, { repo }: Target): Promise<Mirror> {
  if (!repo) throw new ToolError('This checkout has no "origin" on GitHub. Start the server with owner/repo.');
  const mirror = await openMirror(mirrorDirectory(directories.cache, repo));
  if (mirror) return mirror;
  throw new ToolError(`There is no finished mirror. Run \`planwerk-agent brain sync ${repoName(repo)}\`.`);
}
