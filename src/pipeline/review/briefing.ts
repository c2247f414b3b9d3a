import { section } from '../../claude/prompt.ts';
import { linesOf } from '../../core/change.ts';
import type { Log } from '../../core/log.ts';
import { delimit } from '../../core/template.ts';
import { knowledgeBlocks, pageBlock } from '../context/block.ts';
import type { Guidance } from '../context/guidance.ts';
import type { Knowledge } from '../context/load.ts';
import type { Part } from './partition.ts';
import reviewPrompt from './prompts/review.md';
import type { Scope } from './scope.ts';

const builtInChecklist = section(reviewPrompt, 'checklist');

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
  const own = [
    delimit('checklist', await guidance.checklist(builtInChecklist)),
    pageBlock('known_todos', await guidance.todos()),
  ];
  const blockFor = await knowledgeBlocks({ knowledge, guidance, log, paths: allPaths, own, scopeByPath });
  return (part) => {
    const paths = part?.files.map(({ path }) => path) ?? allPaths;
    const changed = part?.files.flatMap(linesOf).filter(({ kind }) => kind !== 'context') ?? [];
    const text = [scope.about.title, scope.about.body, ...paths, ...changed.map((line) => line.text)].join('\n');
    const known = blockFor({ paths, text });
    return { data: [known.text, scope.present(part, parts.length > 1)], patterns: known.patterns };
  };
}
