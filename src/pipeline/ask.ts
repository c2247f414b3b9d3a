// Sessions that read a whole repository, for a command that brings only a prompt and a schema.
import { repositoryTools } from '../claude/tools/repository.ts';
import type { Tool } from '../claude/tools/tool.ts';
import type { Focus } from '../knowledge/patterns/prompt.ts';
import { knowledgeBlocks } from './context/block.ts';
import { Guidance } from './context/guidance.ts';
import { knowledgeTools } from './context/tools.ts';
import type { Code, Context, Run } from './job.ts';
import type { ReadOnlySession } from './sessions.ts';
import type { RepositorySubject } from './subject/repository.ts';

/** A session on the main tier. Its `data` follows the knowledge block. */
export type Question<T> = Omit<ReadOnlySession<T>, 'tier' | 'tools'>;

export interface Asker {
  ask<T>(question: Question<T>): Promise<{ answer: T; reused: boolean }>;
  /** The knowledge block. */
  known: string;
  tools: Tool[];
  guidance: Guidance;
}

/** The `open` of such a command. */
export async function openRepository({ subject }: Run<unknown, Pick<RepositorySubject, 'open'>>): Promise<Code> {
  const tree = await subject.open();
  return { head: tree, rules: tree, changedPaths: [] };
}

/** `focus` is what patterns and memory are ranked for. Without one, a session is the same whichever others run. */
export async function prepareAsk(
  context: Pick<Context, 'services' | 'models' | 'code' | 'knowledge' | 'sessions'>,
  { text = '', paths = [] }: Partial<Focus> = {},
): Promise<Asker> {
  const { services, models, code, knowledge, sessions } = context;
  const guidance = new Guidance(code.rules, services.log);
  const known = (await knowledgeBlocks({ knowledge, guidance, log: services.log, paths }))({ text, paths }).text;
  const tools = [...repositoryTools({ head: code.head }), ...knowledgeTools(knowledge), ...knowledge.searchTools];
  const tier = models.setup.tiers.main;
  return {
    ask: (question) => sessions.run({ ...question, tier, tools, data: [known, ...question.data].filter(Boolean) }),
    known,
    tools,
    guidance,
  };
}
