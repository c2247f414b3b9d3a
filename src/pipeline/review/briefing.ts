import { section } from '../../claude/prompt.ts';
import type { Log } from '../../core/log.ts';
import { delimit, paragraphs } from '../../core/template.ts';
import type { Symbols } from '../../knowledge/code/symbols.ts';
import { patternText } from '../../knowledge/patterns/prompt.ts';
import { appliesToPath } from '../../knowledge/patterns/select.ts';
import { knowledgeBlocks, pageBlock } from '../context/block.ts';
import type { Guidance } from '../context/guidance.ts';
import type { Knowledge } from '../context/load.ts';
import { dismissalsBlock } from '../feedback/dismissals.ts';
import type { Durable } from '../sessions.ts';
import type { Part } from './partition.ts';
import reviewPrompt from './prompts/review.md';
import type { Scope } from './scope.ts';

const builtInChecklist = section(reviewPrompt, 'checklist');

/** The data that every pass over one part starts from. */
export interface Briefing {
  data: string[];
  durable: Durable;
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
  /** No session will run, so the code is not put into words. */
  withoutModel: boolean;
  scopeByPath: boolean;
  guidance: Guidance;
  log: Log;
}

export async function prepareBriefings(
  scope: Scope,
  knowledge: Knowledge,
  { overview, symbols, withoutModel, scopeByPath, guidance, log }: Setup,
): Promise<Brief> {
  const allPaths = scope.files.map(({ path }) => path);
  const own = [
    delimit('checklist', await guidance.checklist(builtInChecklist)),
    pageBlock('known_todos', await guidance.todos()),
  ];
  const blockFor = await knowledgeBlocks({ knowledge, guidance, log, paths: allPaths, own, scopeByPath });
  const scoped = knowledge.patterns.filter(
    ({ appliesToPaths, tier }) => appliesToPaths.length > 0 && tier !== 'built-in',
  );
  return async (part) => {
    const paths = part?.files.map(({ path }) => path) ?? allPaths;
    const known = blockFor({ paths, text: `${scope.about.title}\n${scope.about.body}`, topics: () => topicsOf(part) });
    const code = withoutModel ? '' : await scope.present(part, symbols);
    const dismissed = dismissalsBlock(scope.dismissals ?? [], paths);
    const background = [paragraphs(known.shared, overview), paragraphs(known.own, dismissed)].filter(Boolean);
    const keyed = scoped.filter((pattern) => paths.some((path) => appliesToPath(pattern, path))).map(patternText);
    return {
      data: [code],
      durable: { background, paths, keyed, tree: scope.head, isChange: scope.base !== undefined },
      change: [overview, code].filter(Boolean),
      recorded: paragraphs(known.recorded, dismissed),
      patterns: known.patterns,
    };
  };
}

/** Each hunk's changed lines, with its file's name. */
function topicsOf(part: Part | undefined): string[] {
  return (part?.files ?? []).flatMap(({ path, hunks }) =>
    hunks.map(({ lines }) => [path, ...lines.flatMap(({ kind, text }) => (kind === 'context' ? [] : text))].join('\n')),
  );
}
