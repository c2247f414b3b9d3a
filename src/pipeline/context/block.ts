import type { Log } from '../../core/log.ts';
import { memoizedBy } from '../../core/once.ts';
import { delimit, paragraphs } from '../../core/template.ts';
import { evidenceBlock } from '../../knowledge/evidence/describe.ts';
import { memoryForPrompt } from '../../knowledge/memory/index-lines.ts';
import type { Page } from '../../knowledge/page.ts';
import { type Focus, patternsForPrompts } from '../../knowledge/patterns/prompt.ts';
import type { Guidance, Instruction } from './guidance.ts';
import type { Knowledge } from './load.ts';

export interface KnowledgeBlock {
  text: string;
  /** `text` in two halves: what all parts of a change share, so that the prompt cache serves it, and the rest. */
  shared: string;
  own: string;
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
  const patternsFor = patternsForPrompts(knowledge.patterns, setup.paths, { scopeByPath });
  const blocksOf = (pages: Instruction[]): string[] => pages.map((page) => pageBlock('guidance', page));
  const atRoot = blocksOf(instructions.filter(({ folder }) => folder === ''));
  const memory = memoizedBy((text) => [
    delimit('memory_index', memoryForPrompt(knowledge.memory, text, warnOnce), { open_with: 'read_memory' }),
  ]);
  const patternsBlock = (text: string): string => delimit('patterns', text, { open_with: 'read_pattern' });
  return (focus) => {
    const { shared: common, own: chosen, ...patterns } = patternsFor(focus);
    const below = blocksOf(
      instructions.filter(({ folder }) => folder !== '' && focus.paths.some((path) => path.startsWith(folder))),
    );
    const shared = paragraphs(
      ...own,
      pageBlock('glossary', glossary),
      ...atRoot,
      ...memory(focus.text),
      patternsBlock(common),
      evidenceBlock(evidence),
    );
    const specific = paragraphs(...below, patternsBlock(chosen));
    const recorded = paragraphs(...atRoot, ...below, ...memory(focus.text));
    return { text: paragraphs(shared, specific), shared, own: specific, recorded, patterns };
  };
}

export function pageBlock(name: string, page: Page | undefined): string {
  return page ? delimit(name, page.text, { file: page.path }) : '';
}
