import * as z from 'zod';
import { startInput } from '../../claude/tools/page.ts';
import { defineTool, type Tool, ToolError } from '../../claude/tools/tool.ts';
import { repoName } from '../../core/references.ts';
import { paragraphs } from '../../core/template.ts';
import { mirrorDirectory } from '../../knowledge/mirror/layout.ts';
import { type Mirror, openMirror } from '../../knowledge/mirror/state.ts';
import { DEFAULT_LIMIT, MAX_LIMIT, STATES, TYPES } from '../../knowledge/search/hit.ts';
import { withMirrorIndex } from '../../knowledge/search/mirror-index.ts';
import { parseQuery } from '../../knowledge/search/query.ts';
import { renderBlock, renderHit } from '../../knowledge/search/render.ts';
import type { SearchIndex } from '../../knowledge/search/search-index.ts';
import description from '../../pipeline/context/brain-search.md';
import type { Services } from '../../pipeline/services.ts';
import { asData } from './data.ts';
import { isWikiOn, SEARCH_IS_OFF, WIKI_IS_OFF } from './opt-in.ts';
import type { Snapshot, Target } from './snapshot.ts';

const input = z.object({
  query: z.string().optional(),
  id: z.string().optional().describe('A block to open, such as issues/12.md:3'),
  type: z.enum(TYPES).optional(),
  state: z.enum(STATES).optional(),
  labels: z.array(z.string()).max(20).default([]).describe('All must match'),
  limit: z.int().min(1).max(MAX_LIMIT).default(DEFAULT_LIMIT),
  start: startInput,
});

export function searchTool(services: Services, target: Target, current: () => Snapshot): Tool {
  const { log, signal, secrets } = services;
  return defineTool({
    name: 'brain_search',
    description: description.trim(),
    input,
    async run(request) {
      const options = await current().options();
      if (!options.brain || options.noBrain) throw new ToolError(SEARCH_IS_OFF);
      const { directory, repo, syncedAt } = await mirrorOf(services, target);
      const text = await withMirrorIndex({ directory, redact: secrets.redact, log, signal }, (index) =>
        lookUp(index, request, isWikiOn(options)),
      );
      return paragraphs(
        isWikiOn(options) ? undefined : WIKI_IS_OFF,
        `Search of ${repo}, mirror synced ${syncedAt}`,
        text ? asData(services, 'project-history', text, request.start) : 'No hits. Try other words, or a prefix*.',
      );
    },
  });
}

async function mirrorOf({ directories }: Services, { repo }: Target): Promise<Mirror> {
  if (!repo) throw new ToolError('This checkout has no "origin" on GitHub. Start the server with owner/repo.');
  const mirror = await openMirror(mirrorDirectory(directories.cache, repo));
  if (mirror) return mirror;
  throw new ToolError(`There is no finished mirror. Run \`planwerk-agent brain sync ${repoName(repo)}\`.`);
}

/** The mirror holds the wiki whether or not it is on, so the wiki's opt-in is applied here. */
function lookUp(index: SearchIndex, request: z.infer<typeof input>, withWiki: boolean): string {
  const { query, id, type, state, labels, limit } = request;
  const block = id && !query ? index.show(id) : undefined;
  if (!withWiki && (block?.type ?? type) === 'wiki') throw new ToolError(WIKI_IS_OFF);
  if (block) return renderBlock(block);
  if (id || !query) throw new ToolError('Give either a query or an id.');
  const types = type ? [type] : TYPES.filter((each) => withWiki || each !== 'wiki');
  return index.search(parseQuery(query), { types, state, labels, limit }).map(renderHit).join('\n\n');
}
