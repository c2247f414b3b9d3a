import type { Tool } from '../../claude/tools/tool.ts';
import type { FileSource } from '../../core/files.ts';
import type { Log } from '../../core/log.ts';
import { once } from '../../core/once.ts';
import type { Unchecked } from '../../core/report.ts';
import { Tree } from '../../git/tree.ts';
import { builtInPatterns } from '../../knowledge/built-in.ts';
import type { EvidenceCheck } from '../../knowledge/evidence/describe.ts';
import { checkKnowledge, PatternTexts } from '../../knowledge/evidence/pages.ts';
import { loadDecisions } from '../../knowledge/memory/decisions.ts';
import { loadMemory, type MemoryPage } from '../../knowledge/memory/load.ts';
import { noting } from '../../knowledge/page.ts';
import { loadForeignRules } from '../../knowledge/patterns/foreign.ts';
import { loadPatterns, type PatternFolder, reportStrayPatterns } from '../../knowledge/patterns/load.ts';
import { misreadings } from '../../knowledge/patterns/page-problems.ts';
import type { Pattern } from '../../knowledge/patterns/pattern.ts';
import { applicablePatterns } from '../../knowledge/patterns/select.ts';
import { detectTags } from '../../knowledge/patterns/tags.ts';
import type { KnowledgeSources } from './resolve.ts';

export const REPOSITORY_PATTERNS = '.planwerk/review_patterns';

export interface Knowledge {
  /** Those that apply to this repository, within --max-patterns. */
  patterns: Pattern[];
  /** Every pattern of every tier that no later tier replaced. */
  allPatterns: Pattern[];
  memory: MemoryPage[];
  tags: string[];
  /** `brain_search`, with --brain. */
  searchTools: Tool[];
  /** Checks the pages' citations against the tree of the rules, once, when a session first needs it. */
  evidence?: () => Promise<EvidenceCheck>;
  /** Patterns that could not be read as they were meant. */
  unchecked: Unchecked[];
  /** Memory pages that could not be read, which only a model misses. */
  unreadMemory: Unchecked[];
  /** For the report: what was asked for and gave nothing, or was left out. */
  notices: string[];
}

export interface RepositoryFiles {
  /** Where the repository's own rules are read: for a change, its base. */
  rules: FileSource;
  changedPaths: string[];
  /** Files that are read whole. A team's pattern for their language applies, whatever the project is built with. */
  auditedPaths?: string[];
}

export async function loadKnowledge(
  sources: KnowledgeSources,
  repository: RepositoryFiles,
  log: Log,
): Promise<Knowledge> {
  const unchecked: Unchecked[] = [];
  const unreadMemory: Unchecked[] = [];
  const notices: string[] = [];
  const warn = noting(unchecked, log);
  const wikiFiles = await sources.wiki?.files();
  const folders: PatternFolder[] = [];
  if (sources.wiki && wikiFiles) {
    folders.push({ tier: 'wiki', label: sources.wiki.label, files: wikiFiles, dir: 'review_patterns' });
  }
  if (sources.repoPatterns) {
    folders.push({ tier: 'repository', label: 'repository', files: repository.rules, dir: REPOSITORY_PATTERNS });
  }
  for (const source of sources.sources) folders.push({ tier: 'source', label: source.label, ...(await source.open()) });

  const tags = await detectTags(repository.rules, repository.changedPaths);
  const teamTags = repository.auditedPaths && (await detectTags(repository.rules, repository.auditedPaths));
  if ((await repository.rules.list('.planwerk')).some(({ path, kind }) => path === '.planwerk' && kind !== 'file')) {
    warn(
      '.planwerk: it is a symlink or a submodule, so its patterns and checklists are not read. Make it a plain folder.',
    );
  }
  const texts = new PatternTexts();
  const allPatterns = await loadPatterns(
    folders.map((folder) => texts.watch(folder)),
    warn,
    sources.builtInPatterns ? await builtInPatterns() : [],
  );
  for (const folder of folders) await reportStrayPatterns(folder, warn);
  for (const { label } of sources.sources) {
    if (allPatterns.some(({ tier, origin }) => tier === 'source' && origin.startsWith(label))) continue;
    notices.push(
      `The pattern source ${label} gave no pattern. A page needs "# Review Pattern: <name>", or front matter with a title.`,
    );
  }
  if (sources.repoPatterns) allPatterns.push(...(await loadForeignRules(repository.rules, warn)));
  for (const pattern of allPatterns.filter(({ tier, foreign }) => tier !== 'built-in' && !foreign)) {
    for (const { line, problem, fix } of misreadings(pattern, texts.of(pattern).replace(/\r\n?/g, '\n'))) {
      warn(`${pattern.origin}:${line}: ${problem} ${fix}`);
    }
  }
  const remembered = wikiFiles ? await loadMemory(wikiFiles, noting(unreadMemory, log), sources.wiki?.memoryPages) : [];
  if (sources.wiki && remembered.length === 0 && !allPatterns.some(({ tier }) => tier === 'wiki'))
    notices.push(unusedWiki(sources.wiki.label));
  const memory = [
    ...remembered,
    ...(sources.repoPatterns ? await loadDecisions(repository.rules, (message) => log.warn(message)) : []),
  ];
  const patterns = applicablePatterns(
    allPatterns,
    { tags, teamTags, maxPatterns: sources.maxPatterns },
    warn,
    (cap) => {
      log.warn(cap);
      notices.push(cap);
    },
  );
  log.debug(
    `${patterns.length} of ${allPatterns.length} patterns apply (tags: ${tags.join(', ') || 'none'}); ${memory.length} memory pages`,
  );
  const { rules } = repository;
  const evidence =
    rules instanceof Tree
      ? once(() => checkKnowledge(rules, { memory, patterns: patterns.filter(({ foreign }) => !foreign) }, texts))
      : undefined;
  const searchTools = sources.brain ? [await sources.brain.searchTool()] : [];
  return { patterns, allPatterns, memory, tags, searchTools, evidence, unchecked, unreadMemory, notices };
}

export function unusedWiki(label: string): string {
  return `No page of ${label} is used. Title a page "Review Pattern: <name>", put decisions in memory/, or name ordinary pages with wiki.memory.`;
}
