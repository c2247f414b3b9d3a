import * as z from 'zod';
import { page, startInput } from '../../claude/tools/page.ts';
import { defineTool, type Tool, ToolError } from '../../claude/tools/tool.ts';
import { UserError } from '../../core/errors.ts';
import { delimit } from '../../core/template.ts';
import { DEFAULT_LIMIT, STATES, TYPES } from '../../knowledge/search/hit.ts';
import { type IndexContext, withMirrorIndex } from '../../knowledge/search/mirror-index.ts';
import { parseQuery } from '../../knowledge/search/query.ts';
import { renderBlock, renderHit } from '../../knowledge/search/render.ts';
import type { SearchIndex } from '../../knowledge/search/search-index.ts';
import description from './brain-search.md';

const MAX_HITS = 25;

const input = z.object({
  query: z.string().optional(),
  id: z.string().optional().describe('A block to open, such as issues/12.md:3'),
  type: z.enum(TYPES).optional(),
  state: z.enum(STATES).optional(),
  labels: z.array(z.string()).optional().describe('All must match'),
  limit: z.int().min(1).max(MAX_HITS).optional(),
  start: startInput,
});

/** Its answers leave out scores and the time of the sync, so that a cached session survives a sync it does not feel. */
export function brainSearchTool(context: IndexContext): Tool {
  return defineTool({
    name: 'brain_search',
    description: description.trim(),
    input,
    async run(request) {
      const text = await withMirrorIndex(context, (index) => answer(index, request)).catch((error: unknown) => {
        throw error instanceof UserError ? new ToolError(error.message) : error;
      });
      if (text === '') return 'No hits. Try other words, a prefix*, or fewer filters.';
      const lines = context.redact(text).split('\n');
      return delimit('project-history', page(lines, { start: request.start, limit: 1000, maxLineCharacters: 30_000 }));
    },
  });
}

function answer(index: SearchIndex, request: z.infer<typeof input>): string {
  const { query, id, type, state, labels = [], limit = DEFAULT_LIMIT } = request;
  if (id && !query) return renderBlock(index.show(id));
  if (id || !query) throw new UserError('Give either a query or an id.');
  const hits = index.search(parseQuery(query), { types: type ? [type] : [], state, labels, limit });
  return hits.map(renderHit).join('\n\n');
}
