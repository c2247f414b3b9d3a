import { once } from '../../../core/once.ts';
import type { RepoRef } from '../../../core/references.ts';
import type { MemoryPage } from '../../../knowledge/memory/load.ts';
import type { Pattern } from '../../../knowledge/patterns/pattern.ts';
import { applicablePatterns, appliesToPath } from '../../../knowledge/patterns/select.ts';
import { detectTags } from '../../../knowledge/patterns/tags.ts';
import { loadKnowledge } from '../../../pipeline/context/load.ts';
import { readPublicMemory } from '../../../pipeline/context/memory.ts';
import { type AllKnowledgeOptions, resolveKnowledge } from '../../../pipeline/context/resolve.ts';
import { resolveWiki, type WikiOptions, type WikiOutcome } from '../../../pipeline/context/wiki.ts';
import { createServices, type Services } from '../../../pipeline/services.ts';
import { repositorySubject } from '../../../pipeline/subject/repository.ts';
import { Workspace } from '../../../pipeline/workspace.ts';
import { Scratch } from '../../../system/scratch.ts';

export interface Target {
  /** Undefined for a checkout with no `origin` on GitHub. */
  repo: RepoRef | undefined;
  /** Whether the working directory is in a checkout of it. */
  local: boolean;
}

interface Patterns {
  all: Pattern[];
  notices: string[];
  forPath(path: string): Promise<Pattern[]>;
}

/** The knowledge at one moment. Each part is read when first asked for, so a broken one spoils no other. */
export interface Snapshot {
  options(): Promise<AllKnowledgeOptions>;
  wiki(): Promise<WikiOutcome>;
  memory(): Promise<MemoryPage[]>;
  patterns(): Promise<Patterns>;
}

/** Gives the current snapshot. A failure lasts as long as a success, so a client that retries cannot flood GitHub. */
export function snapshots(
  services: Services,
  target: Target,
  refreshMs: number,
  readOptions: () => Promise<AllKnowledgeOptions>,
): () => Snapshot {
  let last: { snapshot: Snapshot; scratch: Scratch; at: number } | undefined;
  services.defer(() => last?.scratch.remove());
  return () => {
    if (!last || Math.abs(Date.now() - last.at) >= refreshMs) {
      last?.scratch.remove();
      // Services of its own: over days, temporary files would pile up and a token would expire.
      const scratch = new Scratch();
      const snapshot = snapshotOf(createServices({ ...services, scratch }), target, once(readOptions));
      last = { snapshot, scratch, at: Date.now() };
    }
    return last.snapshot;
  };
}

function snapshotOf(services: Services, target: Target, options: Snapshot['options']): Snapshot {
  const wiki = once(async () => resolveWiki(services, new Workspace(services.cwd), await options(), target.repo));
  return {
    options,
    wiki,
    memory: once(async () => {
      const found = (await wiki()).wiki;
      // Fetched here, so that a failure is reported and not taken for an empty memory.
      await found?.files();
      return found ? readPublicMemory(found, services.log) : [];
    }),
    patterns: once(async () => readPatterns(services, target, await options(), await wiki())),
  };
}

async function readPatterns(
  services: Services,
  { repo, local }: Target,
  options: AllKnowledgeOptions,
  { wiki }: WikiOutcome,
): Promise<Patterns> {
  const { cwd, log } = services;
  const sources = await resolveKnowledge(
    services,
    new Workspace(cwd),
    { ...options, noWiki: true, noBrain: true },
    repo,
  );
  const rules = await (await repositorySubject(services, repo, { local, force: true })).open();
  const { allPatterns } = await loadKnowledge({ ...sources, wiki }, { rules, changedPaths: [] }, log);
  return {
    all: allPatterns,
    notices: sources.notices,
    async forPath(path: string): Promise<Pattern[]> {
      const selection = { tags: await detectTags(rules, [path]), maxPatterns: options.maxPatterns };
      const applicable = applicablePatterns(allPatterns, selection, (message) => log.debug(message));
      return applicable.filter((pattern) => appliesToPath(pattern, path));
    },
  };
}

function howToTurnOn(name: string): string {
  return `That is the user's choice. They turn it on with \`${name}.enabled: true\` in .planwerk/config.yaml, or by starting this server with --${name} or PLANWERK_${name.toUpperCase()}=true; --no-${name} beats all three.`;
}

export const WIKI_IS_OFF = `The wiki is off, so none of its pages or patterns are served. ${howToTurnOn('wiki')}`;
export const SEARCH_IS_OFF = `Search is off. ${howToTurnOn('brain')}`;

export function isWikiOn({ wiki, noWiki }: WikiOptions): boolean {
  return wiki && !noWiki;
}
