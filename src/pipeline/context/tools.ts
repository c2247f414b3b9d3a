import * as z from 'zod';
import { page, startInput } from '../../claude/tools/page.ts';
import { defineTool, type Tool, ToolError } from '../../claude/tools/tool.ts';
import { once } from '../../core/once.ts';
import { truncate } from '../../core/text.ts';
import { evidenceNote } from '../../knowledge/evidence/describe.ts';
import { indexLine } from '../../knowledge/memory/index-lines.ts';
import type { MemoryPage } from '../../knowledge/memory/load.ts';
import type { Pattern } from '../../knowledge/patterns/pattern.ts';
import { allFit, patternText } from '../../knowledge/patterns/prompt.ts';
import { rankerOf, termsOf } from '../../knowledge/relevance.ts';
import type { Knowledge } from './load.ts';

/** Prose is often one paragraph to a line. */
const PROSE = { limit: 1000, maxLineCharacters: 30_000 };

const SCANNABLE_PAGES = 50;

/** Each only when there is something to read, or too much to list. */
export function knowledgeTools({
  patterns,
  memory,
  evidence,
}: Pick<Knowledge, 'patterns' | 'memory' | 'evidence'>): Tool[] {
  return [
    ...(patterns.length > 0 ? [readPattern(patterns, evidence)] : []),
    ...(memory.length > 0 ? [readMemory(memory, evidence)] : []),
    ...(!allFit(patterns) || memory.length > SCANNABLE_PAGES ? [searchKnowledge(patterns, memory)] : []),
  ];
}

function searchKnowledge(patterns: Pattern[], memory: MemoryPage[]): Tool {
  const rank = once(() => {
    const pages = [
      ...patterns.map(({ name, hint, body }) => ({ line: `- pattern: ${name} | ${truncate(hint, 300)}`, body })),
      ...memory.map((each) => ({ line: indexLine(each).replace('- ', '- memory: '), body: each.body })),
    ];
    return rankerOf(pages, ({ line, body }) => termsOf(line, body));
  });
  return defineTool({
    name: 'search_knowledge',
    description: "Rank all of the team's patterns and memory pages by the words that they share with the query.",
    input: z.object({ query: z.string().min(1), start: startInput }),
    run: async ({ query, start }) =>
      page(
        rank()(query).map(({ line }) => line),
        { start, limit: 15 },
      ),
  });
}

function readPattern(patterns: Pattern[], evidence: Knowledge['evidence']): Tool {
  const byName = new Map(patterns.map((pattern) => [pattern.name.toLowerCase(), pattern]));
  return defineTool({
    name: 'read_pattern',
    description: 'Open a review pattern by its name, or without a name list them all.',
    input: z.object({ name: z.string().optional(), start: startInput }),
    async run({ name, start }) {
      if (!name)
        return page(
          patterns.map((pattern) => pattern.name),
          { start, ...PROSE },
        );
      const pattern = byName.get(name.trim().toLowerCase());
      if (!pattern) throw new ToolError('No pattern has that name. Leave the name out to list them.');
      const note = evidenceNote((await evidence?.())?.patterns.get(pattern.name));
      return page([...note, ...patternText(pattern).split('\n')], { start, ...PROSE });
    },
  });
}

function readMemory(pages: MemoryPage[], evidence: Knowledge['evidence']): Tool {
  const byName = new Map(pages.map((memory) => [memory.name, memory]));
  return defineTool({
    name: 'read_memory',
    description: 'Open a project memory page by its file name, or without a name list them all.',
    input: z.object({ name: z.string().optional(), start: startInput }),
    async run({ name, start }) {
      if (!name) return page(pages.map(indexLine), { start, ...PROSE });
      const bare = name.replace(/^memory\//, '');
      const memory = byName.get(bare) ?? byName.get(`${bare}.md`);
      if (!memory) throw new ToolError('No page has that name. Leave the name out to list them.');
      const note = evidenceNote((await evidence?.())?.memory.get(memory.name));
      return page([...note, ...memory.body.split('\n')], { start, ...PROSE });
    },
  });
}
