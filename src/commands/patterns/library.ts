import { posix } from 'node:path';
import { UserError } from '../../core/errors.ts';
import { groupBy } from '../../core/group.ts';
import { oneLine } from '../../core/text.ts';
import type { Tree } from '../../git/tree.ts';
import { MARKDOWN_EXTENSION } from '../../knowledge/page.ts';
import { nameKey, type Pattern } from '../../knowledge/patterns/pattern.ts';
import { slugOf } from '../../pipeline/capture/page.ts';
import { loadKnowledge } from '../../pipeline/context/load.ts';
import { type PatternOptions, resolveKnowledge } from '../../pipeline/context/resolve.ts';
import type { WikiOptions } from '../../pipeline/context/wiki.ts';
import type { Services } from '../../pipeline/services.ts';
import { type RepositorySubject, repositorySubject } from '../../pipeline/subject/repository.ts';
import { Workspace } from '../../pipeline/workspace.ts';

export type SourceOptions = PatternOptions & WikiOptions;

export interface Entry {
  pattern: Pattern;
  /** Its namesakes in earlier tiers. */
  overrides: Pattern[];
}

export interface Library {
  entries: Entry[];
  tags: string[];
  files: Tree;
}

const MAX_SUGGESTIONS = 5;

/** A named repository's default branch, or else this checkout as it is. */
export async function subjectOf(services: Services, repo: string | undefined): Promise<RepositorySubject> {
  if (repo === undefined && !(await services.checkout())) {
    throw new UserError(`${services.cwd} is not in a git checkout. Run this in one, or name owner/repo.`);
  }
  return repositorySubject(services, repo, { local: repo === undefined, force: true });
}

/** Loads one tier at a time, to see what each replaces. */
export async function openLibrary(
  services: Services,
  repo: string | undefined,
  options: SourceOptions,
): Promise<Library> {
  const subject = await subjectOf(services, repo);
  const workspace = new Workspace(services.cwd);
  const all = await resolveKnowledge(services, workspace, { ...options, brain: false, noBrain: true }, subject.repo);
  const files = await subject.open();
  const none = { ...all, builtInPatterns: false, wiki: undefined, repoPatterns: false, sources: [], maxPatterns: 0 };
  const tiers = [
    { builtInPatterns: all.builtInPatterns },
    ...(all.wiki ? [{ wiki: all.wiki }] : []),
    { repoPatterns: all.repoPatterns },
    ...all.sources.map((source) => ({ sources: [source] })),
  ];
  const warnings = new Set<string>();
  const log = { ...services.log, warn: (message: string): void => void warnings.add(message), debug: (): void => {} };
  const loaded = [];
  for (const tier of tiers)
    loaded.push(await loadKnowledge({ ...none, ...tier }, { rules: files, changedPaths: [] }, log));
  for (const warning of warnings) services.log.warn(warning);
  const byName = groupBy(
    loaded.flatMap(({ allPatterns }) => allPatterns),
    ({ name }) => nameKey(name),
  );
  const entries = [...byName.values()].map((same) => ({
    pattern: same.at(-1) as Pattern,
    overrides: same.slice(0, -1),
  }));
  return { entries, tags: loaded[0]?.tags ?? [], files };
}

/** By its name, by its file's name, or by a part of either that only one pattern has. */
export function findEntry({ entries }: Library, written: string): Entry {
  const wanted = slugOf(written.replace(MARKDOWN_EXTENSION, ''));
  const slugs = ({ name, path }: Pattern): string[] =>
    [name, posix.basename(path).replace(MARKDOWN_EXTENSION, '')].map(slugOf);
  const tests = [
    (pattern: Pattern): boolean => nameKey(pattern.name) === nameKey(oneLine(written)),
    (pattern: Pattern): boolean => pattern.origin === written || pattern.path === written,
    (pattern: Pattern): boolean => slugs(pattern).includes(wanted),
    (pattern: Pattern): boolean => wanted !== '' && slugs(pattern).some((slug) => slug.includes(wanted)),
  ];
  const found = tests.map((test) => entries.filter(({ pattern }) => test(pattern))).find(({ length }) => length > 0);
  if (!found) {
    throw new UserError(`No pattern is named "${written}". \`patterns list\` shows them; add --wiki for the wiki's.`);
  }
  if (found.length === 1) return found[0] as Entry;
  const names = found.slice(0, MAX_SUGGESTIONS).map(({ pattern }) => `"${pattern.name}"`);
  throw new UserError(`"${written}" fits ${found.length} patterns, such as ${names.join(', ')}. Give the whole name.`);
}
