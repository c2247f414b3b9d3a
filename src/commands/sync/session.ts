import * as z from 'zod';
import type { Tier } from '../../claude/models.ts';
import { section } from '../../claude/prompt.ts';
import { page, startInput } from '../../claude/tools/page.ts';
import { repositoryTools } from '../../claude/tools/repository.ts';
import { defineTool, type Tool, ToolError } from '../../claude/tools/tool.ts';
import { CONFIDENCES } from '../../core/severity.ts';
import { delimit } from '../../core/template.ts';
import type { Tree } from '../../git/tree.ts';
import { type Ranker, rankerOf, termsOf } from '../../knowledge/relevance.ts';
import type { Sessions } from '../../pipeline/sessions.ts';
import type { PageFacts } from './evidence.ts';
import { batchesOf, type WikiPage } from './pages.ts';
import promptFile from './prompt.md';

const instructions = section(promptFile, 'instructions');
const task = section(promptFile, 'task');

const RELATED_PAGES = 60;
const SEARCH_RESULTS = 20;

const flagSchema = z.object({
  path: z.string().describe('The page, exactly as it was given'),
  reason: z.string(),
  classification: z.enum(['stale', 'redundant']),
  superseded_by: z.string().describe('For a redundant page, the page that stays; otherwise empty'),
  missing_files: z.array(z.string()).describe('For a stale page, the files it depends on that no longer exist'),
  confidence: z.enum(CONFIDENCES),
});
const answerSchema = z.object({ entries: z.array(flagSchema) });

export type Flag = z.infer<typeof flagSchema>;

/** One session for a small wiki. A large one is split, and each session can still find and open every page. */
export async function flagPages(
  pages: WikiPage[],
  facts: Map<string, PageFacts>,
  code: Tree,
  sessions: Sessions,
  tier: Tier,
): Promise<Flag[]> {
  const batches = batchesOf(pages);
  const rank = rankerOf(pages, ({ headline, text }) => termsOf(headline, text));
  const tools = [...repositoryTools({ head: code }), readPageTool(pages), searchPagesTool(rank)];
  const answers = await Promise.all(
    batches.map((batch, index) =>
      sessions.run({
        pass: 'sync',
        label: batches.length > 1 ? `sync ${index + 1}/${batches.length}` : undefined,
        tier,
        instructions: { name: 'sync', template: instructions },
        data: [
          batch.map(({ path, text }) => delimit('wiki_page', text, { path })).join('\n\n'),
          delimit('evidence_check', factLines(batch, facts).join('\n')),
          delimit('other_pages', indexLines(relatedTo(batch, rank)).join('\n')),
        ].filter(Boolean),
        task: { name: 'sync', template: task },
        tools,
        schema: answerSchema,
      }),
    ),
  );
  return answers.flatMap(({ answer }) => answer.entries);
}

function factLines(batch: WikiPage[], facts: Map<string, PageFacts>): string[] {
  return batch.flatMap(({ path }) => facts.get(path)?.found.map(({ detail }) => `- ${path}: ${detail}`) ?? []);
}

function relatedTo(batch: WikiPage[], rank: Ranker<WikiPage>): WikiPage[] {
  const given = new Set(batch);
  return rank(batch.map(({ headline }) => headline).join('\n'))
    .filter((other) => !given.has(other))
    .slice(0, RELATED_PAGES);
}

function indexLines(pages: WikiPage[]): string[] {
  return pages.map(({ path, headline }) => `- ${path}: ${headline}`);
}

function readPageTool(pages: WikiPage[]): Tool {
  const byPath = new Map(pages.map(({ path, text }) => [path, text]));
  return defineTool({
    name: 'read_page',
    description: 'Open a wiki page by its path, such as memory/name.md.',
    input: z.object({ path: z.string(), start: startInput }),
    async run({ path, start }) {
      const text = byPath.get(path);
      if (text === undefined) throw new ToolError('The wiki has no such page. Find it with search_pages.');
      return page(text.split('\n'), { start, limit: 1000, maxLineCharacters: 30_000 });
    },
  });
}

function searchPagesTool(rank: Ranker<WikiPage>): Tool {
  return defineTool({
    name: 'search_pages',
    description: 'List the wiki pages that share most words with a query, best first.',
    input: z.object({ query: z.string() }),
    run: async ({ query }) => indexLines(rank(query).slice(0, SEARCH_RESULTS)).join('\n'),
  });
}
