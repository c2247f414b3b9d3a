import type { RepoRef } from '../../core/references.ts';
import type { Unchecked } from '../../core/report.ts';
import type { Severity } from '../../core/severity.ts';
import type { Services } from '../services.ts';
import type { Workspace } from '../workspace.ts';
import { type Brain, type BrainOptions, resolveBrain, whyNoBrain } from './brain.ts';
import { type ResolvedSource, resolvePatternSource, type WrittenSource } from './pattern-sources.ts';
import { resolveWiki, type Wiki, type WikiOptions, type WikiTarget } from './wiki.ts';

export interface PatternOptions {
  patterns: WrittenSource[];
  noRepoPatterns: boolean;
  noLocalPatterns: boolean;
  /** 0 is no cap. */
  maxPatterns: number;
  remotePatternsTtl: number;
}

/** Which knowledge a run uses, fixed but not yet read. A cache hit needs no more than this. */
export interface KnowledgeSources {
  wiki: Wiki | undefined;
  /** A GitHub wiki that is empty or does not exist yet: nothing to read, but a place to propose pages for. */
  absentWiki?: WikiTarget;
  brain: Brain | undefined;
  sources: ResolvedSource[];
  repoPatterns: boolean;
  builtInPatterns: boolean;
  maxPatterns: number;
  /** About this run alone, so never cached. */
  notices: string[];
  /** What this run was to use and could not get. Never cached either. */
  unchecked?: Unchecked[];
}

export type AllKnowledgeOptions = PatternOptions & WikiOptions & BrainOptions;

/** A command that takes none of a source's flags goes without that source. */
export type KnowledgeOptions = Partial<AllKnowledgeOptions>;

/** With what the run is for, where its command has these flags. */
type RunOptions = KnowledgeOptions & { failOn?: Severity; noCache?: boolean; engine?: string };

/** A run that gates, or that is to use no cache, asks a remote source where it is now. */
export function remoteTtlOf({ failOn, noCache, remotePatternsTtl }: RunOptions): number | undefined {
  return failOn || noCache ? undefined : remotePatternsTtl;
}

export function uncheckedOfSource({ label, notice = '', outdated }: ResolvedSource): Unchecked[] {
  return outdated ? [{ what: `The newest patterns of ${label}`, reason: notice }] : [];
}

export async function resolveKnowledge(
  services: Services,
  workspace: Workspace,
  options: RunOptions,
  target: RepoRef | undefined,
): Promise<KnowledgeSources> {
  const [{ wiki, absent, notice, lacking }, sources] = await Promise.all([
    resolveWiki(services, workspace, options, target),
    Promise.all(
      (options.patterns ?? []).map((source) => resolvePatternSource(services, workspace, source, remoteTtlOf(options))),
    ),
  ]);
  const brain = await resolveBrain(services, options, target, wiki);
  const lacksBrain = options.brain && !options.noBrain && !brain && options.engine !== 'rules';
  return {
    wiki,
    absentWiki: absent,
    brain,
    sources,
    repoPatterns: options.noRepoPatterns === false,
    builtInPatterns: options.noLocalPatterns === false,
    maxPatterns: options.maxPatterns ?? 0,
    notices: [notice, ...sources.map((source) => source.notice)].filter((text) => text !== undefined),
    unchecked: [
      ...(lacking && notice ? [{ what: "The wiki's patterns and memory", reason: notice }] : []),
      ...sources.flatMap(uncheckedOfSource),
      ...(lacksBrain ? [{ what: "The project's history", reason: whyNoBrain(target) }] : []),
    ],
  };
}

/** Its part of a cache key: every field that shapes the result, with revisions standing for the files. */
export function knowledgeKey(sources: KnowledgeSources): unknown {
  const { notices: _notices, unchecked: _unchecked, absentWiki: _absent, ...knowledge } = sources;
  return {
    ...knowledge,
    wiki: knowledge.wiki && {
      label: knowledge.wiki.label.toLowerCase(),
      commit: knowledge.wiki.commit,
      memory: knowledge.wiki.memoryPages,
    },
    brain: knowledge.brain?.revision,
    sources: knowledge.sources.map(({ label, revision }) => ({ label, revision })),
  };
}
