import * as z from 'zod';
import { startInput } from '../../claude/tools/page.ts';
import { defineTool, type Tool, ToolError } from '../../claude/tools/tool.ts';
import { UserError } from '../../core/errors.ts';
import { paragraphs } from '../../core/template.ts';
import { WIKI_FOLDER } from '../../knowledge/mirror/layout.ts';
import type { Mirror } from '../../knowledge/mirror/state.ts';
import { DEFAULT_LIMIT, MAX_LIMIT, STATES, TYPES } from '../../knowledge/search/hit.ts';
import { withMirrorIndex } from '../../knowledge/search/mirror-index.ts';
import { parseQuery } from '../../knowledge/search/query.ts';
import { renderBlock, renderHit } from '../../knowledge/search/render.ts';
import type { SearchIndex } from '../../knowledge/search/search-index.ts';
import type { Services } from '../services.ts';
import { asData } from './as-data.ts';
import description from './brain-search.md';
import { indexContextOf } from './index-context.ts';

const NO_HITS = 'No hits. Try other words, a prefix*, or fewer filters.';

const input = z.object({
  query: z.string().optional(),
  id: z.string().optional().describe('A block to open, such as issues/12.md:3'),
  type: z.enum(TYPES).optional(),
  state: z.enum(STATES).optional(),
  labels: z.array(z.string()).max(20).optional().describe('All must match'),
  limit: z.int().min(1).max(MAX_LIMIT).optional(),
  start: startInput,
});

export interface Searched {
  mirror: Mirror;
  /** Why the wiki's pages are left out, if they are. */
  withoutWiki: string | undefined;
  /** Stands above each answer. */
  heading?: string;
}

/**
 * For sessions and for MCP clients. `open` is asked at each call. Answers leave out scores, so that a cached session
 * survives a sync it does not feel.
 */
export function brainSearchTool(services: Services, open: () => Promise<Searched>): Tool {
  return defineTool({
    name: 'brain_search',
    description: description.trim(),
    input,
    async run(request) {
      const { mirror, withoutWiki, heading } = await open();
      const text = await withMirrorIndex(indexContextOf(services, mirror), (index) =>
        answer(index, request, withoutWiki),
      ).catch((error: unknown) => {
        throw error instanceof UserError ? new ToolError(error.message) : error;
      });
      return paragraphs(heading, text ? asData(services, 'project-history', text, request.start) : NO_HITS);
    },
  });
}

/** Refuses with a `UserError`, since any other error has the index rebuilt. */
function answer(index: SearchIndex, request: z.infer<typeof input>, withoutWiki: string | undefined): string {
  const { query, id, type, state, labels = [], limit = DEFAULT_LIMIT } = request;
  if (withoutWiki && (type === 'wiki' || id?.trim().startsWith(`${WIKI_FOLDER}/`))) throw new UserError(withoutWiki);
  if (id && !query) return renderBlock(index.show(id));
  if (id || !query) throw new UserError('Give either a query or an id.');
  const types = type ? [type] : TYPES.filter((each) => !withoutWiki || each !== 'wiki');
  // A stand-in for a word could come from a page that this session may not see.
  const wide = withoutWiki ? { query: parseQuery(query), note: undefined } : index.widen(parseQuery(query));
  return paragraphs(wide.note, ...index.search(wide.query, { types, state, labels, limit }).map(renderHit));
}
