import * as z from 'zod';
import { page, startInput } from '../../claude/tools/page.ts';
import { defineTool, type Tool, ToolError } from '../../claude/tools/tool.ts';
import { UserError } from '../../core/errors.ts';
import type { WikiContext } from './context.ts';
import { requirePageId } from './pages/page-id.ts';
import { searchPages } from './pages/search.ts';

const HITS = 8;

/** The model can correct what a user could, so it gets the same message. */
export async function asToolError<T>(action: () => Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    throw error instanceof UserError ? new ToolError(error.message) : error;
  }
}

export function searchTool({ store, services }: WikiContext, onSearched: () => void = () => {}): Tool {
  return defineTool({
    name: 'wiki_search',
    description: 'Search the feature pages for any of: word, prefix*, "a phrase". Returns page ids with an excerpt.',
    input: z.object({
      query: z.string().min(1),
      digests: z.boolean().optional().describe('Search the daily digests too'),
    }),
    run: ({ query, digests }) =>
      asToolError(async () => {
        const { hits, note } = await searchPages(store, { text: query, limit: HITS, digests }, services);
        onSearched();
        const lines = hits.map((hit) => `${hit.page}: ${hit.title}\n  ${hit.excerpt}`);
        return lines.length === 0 ? 'No page matches.' : [...(note ? [note] : []), ...lines].join('\n');
      }),
  });
}

/** `onRead` is told of a page whose end has been returned. */
export function readTool({ store }: WikiContext, onRead: (id: string, text: string) => void = () => {}): Tool {
  return defineTool({
    name: 'wiki_read',
    description: 'Read a page: index, features/<slug> or digests/<yyyy-mm-dd>.',
    input: z.object({ page: z.string(), start: startInput }),
    run: (input) =>
      asToolError(async () => {
        const id = requirePageId(input.page);
        const text = await store.page(id);
        if (text === undefined) throw new ToolError(`There is no page ${id}.`);
        const shown = page(text.trimEnd().split('\n'), { start: input.start, limit: 2000, maxLineCharacters: 30_000 });
        if (!/\n\(more: start=\d+\)$/.test(shown)) onRead(id, text);
        return shown;
      }),
  });
}
