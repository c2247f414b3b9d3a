// Loads zod, so a command imports it only after a cache miss.
import type { Cache } from '../cache/cache.ts';
import { repositoryTools } from '../claude/tools/repository.ts';
import type { Tool } from '../claude/tools/tool.ts';
import { delimit, paragraphs } from '../core/template.ts';
import type { Tree } from '../git/tree.ts';
import { evidenceBlock } from '../knowledge/evidence/describe.ts';
import { memoryForPrompt } from '../knowledge/memory/index-lines.ts';
import { type Focus, patternsForPrompt } from '../knowledge/patterns/prompt.ts';
import { Guidance } from './context/guidance.ts';
import { type Knowledge, loadKnowledge } from './context/load.ts';
import { type KnowledgeSources, sessionScope } from './context/resolve.ts';
import { knowledgeTools } from './context/tools.ts';
import type { Models } from './models.ts';
import type { Runtime } from './services.ts';
import { type ReadOnlySession, Sessions } from './sessions.ts';

export interface AskSetup {
  runtime: Runtime;
  tree: Tree;
  models: Models;
  sources: KnowledgeSources;
  cache: Cache;
  /** What patterns and memory are ranked for. Its paths also bring in the AGENTS.md of their folders. */
  focus: Pick<Focus, 'text'> & Partial<Focus>;
}

/** A session on the main tier. Its `data` follows the knowledge block. */
export type Question<T> = Omit<ReadOnlySession<T>, 'tier' | 'tools'>;

export interface Asker {
  ask<T>(question: Question<T>): Promise<{ answer: T; reused: boolean }>;
  /** The glossary, the guidance files, the memory index and the patterns, each delimited. */
  known: string;
  tools: Tool[];
  sessions: Sessions;
  knowledge: Knowledge;
  guidance: Guidance;
}

/** Sets up read-only sessions over a repository's tree, so that a command brings only its prompt and its schema. */
export async function prepareAsk({ runtime, tree, models, sources, cache, focus }: AskSetup): Promise<Asker> {
  const { log, progress } = runtime;
  progress.stage('Loading patterns and memory');
  const knowledge = await loadKnowledge(sources, { rules: tree, changedPaths: [] }, log);
  const guidance = new Guidance(tree, log);
  const known = await knowledgeBlock(knowledge, guidance, { paths: [], ...focus }, (message) => log.warn(message));
  const tools = [...repositoryTools({ head: tree }), ...knowledgeTools(knowledge), ...knowledge.searchTools];
  const sessions = new Sessions(models, cache, sessionScope(sources));
  const tier = models.setup.tiers.main;
  return {
    ask: (question) => sessions.run({ ...question, tier, tools, data: [known, ...question.data].filter(Boolean) }),
    known,
    tools,
    sessions,
    knowledge,
    guidance,
  };
}

async function knowledgeBlock(
  { memory, patterns, evidence }: Knowledge,
  guidance: Guidance,
  focus: Focus,
  warn: (message: string) => void,
): Promise<string> {
  const [glossary, instructions] = await Promise.all([guidance.glossary(), guidance.instructionsFor(focus.paths)]);
  return paragraphs(
    glossary && delimit('glossary', glossary.text, { file: glossary.path }),
    ...instructions.map(({ text, path }) => delimit('guidance', text, { file: path })),
    delimit('memory_index', memoryForPrompt(memory, focus.text, warn), { open_with: 'read_memory' }),
    delimit('patterns', patternsForPrompt(patterns, focus, { scopeByPath: false }).text, { open_with: 'read_pattern' }),
    evidenceBlock(await evidence?.()),
  );
}
