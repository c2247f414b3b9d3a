import * as z from 'zod';
import { page, startInput } from '../../claude/tools/page.ts';
import { defineTool, type Tool, ToolError } from '../../claude/tools/tool.ts';
import { splitLines } from '../../core/patch.ts';
import { oneLine, truncate } from '../../core/text.ts';
import { MAX_PAGE_BYTES } from '../../knowledge/page.ts';
import { type Ranker, rankerOf, termsOf } from '../../knowledge/relevance.ts';
import { type KnownPage, revisionOf } from './known.ts';

const LISTING_BYTES = 20 * 1024;
const SEARCH_RESULTS = 12;

/** The existing pages as a session meets them: the closest few in its prompt, and all of them through tools. */
export class PageFinder {
  readonly #rank: Ranker<KnownPage>;

  constructor(private readonly pages: KnownPage[]) {
    this.#rank = rankerOf(pages, ({ title, summary, text }) => termsOf(`${title} ${summary}`, text));
  }

  /** Each topic's closest page, then each one's next, until the budget is spent. */
  listing(topics: string[]): string {
    const rankings = topics.map(this.#rank);
    const lines = new Set<string>();
    let bytes = 0;
    for (let place = 0; place < this.pages.length && bytes < LISTING_BYTES; place++) {
      for (const line of rankings.flatMap((ranking) => ranking.slice(place, place + 1)).map(lineOf)) {
        if (lines.has(line) || bytes >= LISTING_BYTES) continue;
        lines.add(line);
        bytes += Buffer.byteLength(line);
      }
    }
    const unlisted = this.pages.length - lines.size;
    return [...lines, ...(unlisted > 0 ? [`Pages not listed: ${unlisted}`] : [])].join('\n');
  }

  tools(): Tool[] {
    const search = defineTool({
      name: 'search_pages',
      description: 'Rank all existing patterns and memory pages by the words that they share with the query.',
      input: z.object({ query: z.string().min(1), start: startInput }),
      run: async ({ query, start }) => page(this.#rank(query).map(lineOf), { start, limit: SEARCH_RESULTS }),
    });
    const open = defineTool({
      name: 'open_page',
      description: 'Open an existing page by the id that starts its line in a listing.',
      input: z.object({ id: z.string(), start: startInput }),
      run: async ({ id, start }) => {
        const found = this.pages.find((known) => known.id === id.trim());
        if (!found) throw new ToolError('No page has that id. Find it with search_pages.');
        // Last, so that only a session that read to the end can update the page.
        const closing = found.revisable ? `(revision ${revisionOf(found)})` : '(this page cannot be updated)';
        return page([...splitLines(found.text), closing], { start, limit: 1000, maxLineCharacters: MAX_PAGE_BYTES });
      },
    });
    return [search, open];
  }
}

function lineOf({ id, title, summary }: KnownPage): string {
  return `- ${id} | ${truncate(oneLine([title, summary].filter(Boolean).join(' | ')), 240)}`;
}
