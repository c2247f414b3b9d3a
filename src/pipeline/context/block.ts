import type { Log } from '../../core/log.ts';
import { delimit, paragraphs } from '../../core/template.ts';
import { evidenceBlock } from '../../knowledge/evidence/describe.ts';
import { memoryForPrompt } from '../../knowledge/memory/index-lines.ts';
import type { Page } from '../../knowledge/page.ts';
import { type Focus, patternsForPrompt } from '../../knowledge/patterns/prompt.ts';
import { type Guidance, instructionPaths } from './guidance.ts';
import type { Knowledge } from './load.ts';

export interface KnowledgeBlock {
  text: string;
  /** Only the guidance and the memory's index. */
  recorded: string;
  /** How many patterns are shown whole, and how many only named. */
  patterns: { inline: number; indexed: number };
}

interface Setup {
  knowledge: Knowledge;
  guidance: Guidance;
  log: Log;
  /** Every path that a block may be asked for. The AGENTS.md of their folders apply. */
  paths: string[];
  /** The command's own blocks, which come first. */
  own?: string[];
  scopeByPath?: boolean;
}

/** Reads what the team has written, once. Gives the block that opens a session, with patterns and memory ranked for it. */
export async function knowledgeBlocks(setup: Setup): Promise<(focus: Focus) => KnowledgeBlock> {
  const { knowledge, guidance, own = [], scopeByPath = false } = setup;
  const [glossary, instructions, evidence] = await Promise.all([
    guidance.glossary(),
    guidance.instructionsFor(setup.paths),
    knowledge.evidence?.(),
  ]);
  let warned = false;
  const warnOnce = (message: string): void => {
    if (!warned) setup.log.warn(message);
    warned = true;
  };
  return (focus) => {
    const applicable = new Set(instructionPaths(focus.paths));
    const { text: listed, ...patterns } = patternsForPrompt(knowledge.patterns, focus, { scopeByPath });
    const recorded = paragraphs(
      ...instructions.filter(({ path }) => applicable.has(path)).map((page) => pageBlock('guidance', page)),
      delimit('memory_index', memoryForPrompt(knowledge.memory, focus.text, warnOnce), { open_with: 'read_memory' }),
    );
    const text = paragraphs(
      ...own,
      pageBlock('glossary', glossary),
      recorded,
      delimit('patterns', listed, { open_with: 'read_pattern' }),
      evidenceBlock(evidence),
    );
    return { text, recorded, patterns };
  };
}

export function pageBlock(name: string, page: Page | undefined): string {
  return page ? delimit(name, page.text, { file: page.path }) : '';
}
