import { realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import * as z from 'zod';
import { startInput } from '../../../claude/tools/page.ts';
import { defineTool, type Tool, ToolError } from '../../../claude/tools/tool.ts';
import { paragraphs } from '../../../core/template.ts';
import { oneLine, truncate } from '../../../core/text.ts';
import { indexLine } from '../../../knowledge/memory/index-lines.ts';
import { nameKey, type Pattern } from '../../../knowledge/patterns/pattern.ts';
import { patternRanker, patternText } from '../../../knowledge/patterns/prompt.ts';
import { asData } from '../../../pipeline/context/as-data.ts';
import { findPage } from '../../../pipeline/context/memory.ts';
import type { Services } from '../../../pipeline/services.ts';
import { pathInside } from '../../../system/paths.ts';
import { isWikiOn, type Snapshot, WIKI_IS_OFF } from './snapshot.ts';

const MAX_LISTED = 60;
const MAX_HINT_CHARACTERS = 300;
const shortText = z.string().trim().min(1).max(1000);

export function knowledgeTools(services: Services, current: () => Snapshot): Tool[] {
  return [memoryIndex, readMemory, patternsForPath, readPattern].map((define) => define(services, current));
}

function memoryIndex(services: Services, current: () => Snapshot): Tool {
  return defineTool({
    name: 'memory_index',
    description:
      "List the project's memory: the team's decisions and conventions, one line per page. Call it before you plan or change code, then open the pages that touch your task with read_memory.",
    input: z.object({ start: startInput }),
    async run({ start }) {
      const snapshot = current();
      const [{ wiki }, pages, notice] = await Promise.all([snapshot.wiki(), snapshot.memory(), wikiNotice(snapshot)]);
      return paragraphs(
        notice,
        wiki && `Project memory from ${wiki.label}${wiki.commit ? ` @ ${wiki.commit}` : ''}, pages: ${pages.length}`,
        pages.length > 0 ? asData(services, 'memory-index', pages.map(indexLine).join('\n'), start) : undefined,
      );
    },
  });
}

function readMemory(services: Services, current: () => Snapshot): Tool {
  return defineTool({
    name: 'read_memory',
    description: 'Open one page of the project memory. It may be out of date, so check it against the code.',
    input: z.object({ name: shortText.describe('Its file name in memory_index'), start: startInput }),
    async run({ name, start }) {
      const snapshot = current();
      const [pages, notice] = await Promise.all([snapshot.memory(), wikiNotice(snapshot)]);
      const found = findPage(pages, name) ?? findPage(pages, `${name}.md`);
      if (!found) throw new ToolError(paragraphs(notice, 'No page has that name. memory_index lists them.'));
      return paragraphs(notice, asData(services, 'memory-page', found.body, start));
    },
  });
}

function patternsForPath(services: Services, current: () => Snapshot): Tool {
  return defineTool({
    name: 'patterns_for_path',
    description:
      "List the review patterns that a change to this file will be held to, the project's own first. Call it before you edit or review a file, then open the relevant ones with read_pattern.",
    input: z.object({
      path: shortText.describe("A file, from the repository's root or absolute. It need not exist yet."),
      about: z.string().max(20_000).optional().describe('The task or the changed code, to rank the patterns by'),
      start: startInput,
    }),
    async run({ path, about, start }) {
      const inside = await repositoryPath(services, path);
      const snapshot = current();
      const { forPath, notices } = await snapshot.patterns();
      const applicable = await forPath(inside);
      const ranked = patternRanker(applicable)(`${inside} ${about ?? ''}`).toSorted(projectFirst);
      const builtIn = ranked.filter(({ tier }) => tier === 'built-in');
      const lines = [...ranked.slice(0, Math.min(MAX_LISTED, ranked.length - builtIn.length)), ...builtIn].map(
        patternLine,
      );
      const more =
        lines.length < ranked.length
          ? `. The closest ${lines.length} follow; say what the work is about to get others.`
          : '';
      return paragraphs(
        await wikiNotice(snapshot),
        ...notices,
        `Patterns that apply: ${ranked.length}${more}`,
        lines.length > 0 ? asData(services, 'review-patterns', lines.join('\n'), start) : undefined,
      );
    },
  });
}

function readPattern(services: Services, current: () => Snapshot): Tool {
  return defineTool({
    name: 'read_pattern',
    description: 'Open one review pattern: what to check, why, and what is not a finding.',
    input: z.object({ name: shortText.describe('Its name in patterns_for_path'), start: startInput }),
    async run({ name, start }) {
      const snapshot = current();
      const found = (await snapshot.patterns()).all.find((pattern) => nameKey(pattern.name) === nameKey(name));
      if (found) return asData(services, 'review-pattern', `From ${found.origin}\n\n${patternText(found)}`, start);
      const notice = await wikiNotice(snapshot);
      throw new ToolError(paragraphs(notice, 'No pattern has that name. patterns_for_path lists them.'));
    },
  });
}

/** Why the answer is not from the wiki as it is now. A client's user never sees the log. */
async function wikiNotice(snapshot: Snapshot): Promise<string | undefined> {
  return isWikiOn(await snapshot.options()) ? (await snapshot.wiki()).notice : WIKI_IS_OFF;
}

function projectFirst(a: Pattern, b: Pattern): number {
  return Number(a.tier === 'built-in') - Number(b.tier === 'built-in');
}

function patternLine({ name, tier, severity, hint }: Pattern): string {
  const facts = [tier, severity].filter(Boolean).join(', ');
  return `- ${JSON.stringify(name)} (${facts})${hint && `: ${truncate(oneLine(hint), MAX_HINT_CHARACTERS)}`}`;
}

async function repositoryPath(services: Services, written: string): Promise<string> {
  const root = (await services.checkout())?.root ?? services.cwd;
  const path = written.replaceAll('\\', '/');
  const inside = pathInside(root, resolve(root, path)) ?? (isAbsolute(path) && pathInside(root, realPath(path)));
  if (!inside) throw new ToolError('That is no file in the repository. Give a path from its root, such as src/app.ts.');
  return inside;
}

/** An editor may have opened the checkout through a link, and the file may not exist yet. */
function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}
