import { linesOf } from '../../core/change.ts';
import type { Log } from '../../core/log.ts';
import { delimit, paragraphs } from '../../core/template.ts';
import { evidenceBlock } from '../../knowledge/evidence/describe.ts';
import { memoryForPrompt } from '../../knowledge/memory/index-lines.ts';
import type { Page } from '../../knowledge/page.ts';
import { patternsForPrompt } from '../../knowledge/patterns/prompt.ts';
import { type Guidance, instructionPaths } from '../context/guidance.ts';
import type { Knowledge } from '../context/load.ts';
import type { Part } from './partition.ts';
import builtInChecklist from './prompts/checklist.md';
import type { Scope } from './scope.ts';

/** The data that every pass over one part starts from. */
export interface Briefing {
  data: string[];
  patterns: { inline: number; indexed: number };
}

/** With no part, it briefs a session on all of them. A part's briefing says nothing of the others, so that it outlives edits to them. */
export type Brief = (part: Part | undefined) => Briefing;

export async function prepareBriefings(
  scope: Scope,
  parts: Part[],
  knowledge: Knowledge,
  { scopeByPath, guidance, log }: { scopeByPath: boolean; guidance: Guidance; log: Log },
): Promise<Brief> {
  const allPaths = scope.files.map(({ path }) => path);
  const [checklist, glossary, todos, instructions, evidence] = await Promise.all([
    guidance.checklist(builtInChecklist),
    guidance.glossary(),
    guidance.todos(),
    guidance.instructionsFor(allPaths),
    knowledge.evidence?.(),
  ]);
  const common = paragraphs(
    delimit('checklist', checklist),
    pageBlock('glossary', glossary),
    pageBlock('known_todos', todos),
  );
  let warned = false;
  const warnOnce = (message: string): void => {
    if (!warned) log.warn(message);
    warned = true;
  };

  return (part) => {
    const paths = part?.files.map(({ path }) => path) ?? allPaths;
    const changed = part?.files.flatMap(linesOf).filter(({ kind }) => kind !== 'context') ?? [];
    const text = [scope.about.title, scope.about.body, ...paths, ...changed.map((line) => line.text)].join('\n');
    const { text: patterns, inline, indexed } = patternsForPrompt(knowledge.patterns, { paths, text }, { scopeByPath });
    const applicable = new Set(instructionPaths(paths));
    const known = paragraphs(
      common,
      ...instructions.filter(({ path }) => applicable.has(path)).map((page) => pageBlock('guidance', page)),
      delimit('memory_index', memoryForPrompt(knowledge.memory, text, warnOnce), { open_with: 'read_memory' }),
      delimit('patterns', patterns, { open_with: 'read_pattern' }),
      evidenceBlock(evidence),
    );
    return { data: [known, scope.present(part, parts.length > 1)], patterns: { inline, indexed } };
  };
}

function pageBlock(name: string, page: Page | undefined): string {
  return page ? delimit(name, page.text, { file: page.path }) : '';
}
