import { section } from '../../claude/prompt.ts';
import { linesOf } from '../../core/change.ts';
import type { Log } from '../../core/log.ts';
import { delimit } from '../../core/template.ts';
import type { Symbols } from '../../knowledge/code/symbols.ts';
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
  /** What the team has decided, for a session that only checks a claim. */
  recorded: string;
  /** The blocks that show the change. */
  change: string[];
  patterns: { inline: number; indexed: number };
}

/** With no part, it briefs a session on all of them. */
export type Brief = (part: Part | undefined) => Promise<Briefing>;

interface Setup {
  overview: string;
  /** Undefined leaves out the code around the patch. */
  symbols: Symbols | undefined;
  scopeByPath: boolean;
  guidance: Guidance;
  log: Log;
}

export async function prepareBriefings(
  scope: Scope,
  knowledge: Knowledge,
  { overview, symbols, scopeByPath, guidance, log }: Setup,
): Promise<Brief> {
  const allPaths = scope.files.map(({ path }) => path);
  const own = [
    delimit('checklist', await guidance.checklist(builtInChecklist)),
    pageBlock('known_todos', await guidance.todos()),
  ];
  const blockFor = await knowledgeBlocks({ knowledge, guidance, log, paths: allPaths, own, scopeByPath });
  return async (part) => {
    const paths = part?.files.map(({ path }) => path) ?? allPaths;
    const changed = part?.files.flatMap(linesOf).filter(({ kind }) => kind !== 'context') ?? [];
    const text = [scope.about.title, scope.about.body, ...paths, ...changed.map((line) => line.text)].join('\n');
    const known = blockFor({ paths, text });
    const change = [overview, await scope.present(part, symbols)].filter(Boolean);
    return { data: [known.text, ...change], change, recorded: known.recorded, patterns: known.patterns };
  };
}
