import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { UserError } from '../../../core/errors.ts';
import { byteOrder, type FileSource } from '../../../core/files.ts';
import { parseRepoRef } from '../../../core/references.ts';
import { oneLine, plural } from '../../../core/text.ts';
import { directorySource } from '../../../knowledge/directory-source.ts';
import { memoryProblems, patternProblems } from '../../../knowledge/patterns/page-problems.ts';
import { resolveWiki, type WikiOptions } from '../../../pipeline/context/wiki.ts';
import type { Services } from '../../../pipeline/services.ts';
import { remoteRepos } from '../../../pipeline/subject/local.ts';
import { Workspace } from '../../../pipeline/workspace.ts';
import { isWikiRoot, projectRoot, WIKI_PATTERNS } from '../folder.ts';
import { printJson, printLines } from '../print.ts';
import { type Layout, runLoaders } from './loaders.ts';
import { folderMeant, placeProblems } from './places.ts';

interface Target extends Omit<Layout, 'files'> {
  root: string;
  /** By default those below `root`. */
  files?: FileSource;
  /** Only what starts with this is reported. */
  only: string;
}

/** Resolves to the exit code. */
export async function lintPatterns(
  services: Services,
  written: string | undefined,
  json: boolean,
  wiki?: Partial<WikiOptions>,
): Promise<number> {
  const { root, only, files, ...shape } = wiki
    ? await wikiTarget(services, written, wiki)
    : await targetOf(services, written);
  const layout = { ...shape, files: files ?? directorySource(root) };
  const loaded = await runLoaders(layout, services.signal);
  const textOf = (path: string): string => loaded.texts.get(path) ?? '';
  const patterns = [...loaded.parsed.values()].filter(({ path }) => loaded.inUse.has(path) && path.startsWith(only));
  const memory = loaded.memory
    .map((page) => ({ page, path: `memory/${page.name}` }))
    .filter(({ path }) => !loaded.parsed.has(path) && path.startsWith(only));
  const problems = [
    ...loaded.problems,
    ...placeProblems(layout, loaded),
    ...patterns.flatMap((pattern) => patternProblems(pattern, textOf(pattern.path))),
    ...memory.flatMap(({ page, path }) => memoryProblems(path, page, textOf(path))),
  ]
    .filter(({ path }) => path.startsWith(only))
    .sort((a, b) => byteOrder(a.path, b.path) || a.line - b.line)
    .map(({ path, ...rest }) => ({ file: relative(services.cwd, join(root, path)), ...rest }));

  const errors = problems.filter(({ level }) => level === 'error').length;
  const warnings = problems.length - errors;
  if (json) printJson(services, { patterns: patterns.length, memory_pages: memory.length, errors, warnings, problems });
  else {
    const pages =
      plural(patterns.length, 'pattern') + (layout.wiki ? ` and ${plural(memory.length, 'memory page')}` : '');
    printLines(services, [
      ...problems.map(({ file, line, level, problem, fix }) => oneLine(`${file}:${line}: ${level}: ${problem} ${fix}`)),
      `${pages} read: ${plural(errors, 'error')}, ${plural(warnings, 'warning')}.`,
    ]);
  }
  return errors > 0 ? 1 : 0;
}

async function wikiTarget(
  services: Services,
  written: string | undefined,
  options: Partial<WikiOptions>,
): Promise<Target> {
  const checkout = written === undefined ? await services.checkout() : undefined;
  const repo =
    written === undefined
      ? checkout && (await remoteRepos(services, checkout)).get('origin')
      : parseRepoRef(written, services.host.serverUrl);
  const { wiki } = await resolveWiki(services, new Workspace(services.cwd), options, repo);
  if (!wiki) throw new UserError('There is no wiki to check. Name its repository as owner/repo.');
  return { root: services.cwd, files: await wiki.files(), only: '', patterns: WIKI_PATTERNS, wiki: true };
}

async function targetOf(services: Services, written: string | undefined): Promise<Target> {
  const path = written === undefined ? await projectRoot(services) : resolve(services.cwd, written);
  if (!existsSync(path))
    throw new UserError(`${written} does not exist. Name a folder of patterns, a wiki checkout or a page.`);
  const wiki = (root: string, only = ''): Target => ({ root, only, patterns: WIKI_PATTERNS, wiki: true });
  const [name, parent] = [basename(path), dirname(path)];
  if (!statSync(path).isDirectory()) {
    if (basename(parent) === 'memory') return wiki(dirname(parent), `memory/${name}`);
    return { root: parent, only: '', patterns: name, wiki: false };
  }
  if (name === 'memory') return wiki(parent, 'memory');
  const settings = name === '.planwerk' ? path : join(path, '.planwerk');
  if (existsSync(settings)) return { root: settings, only: '', patterns: WIKI_PATTERNS, wiki: false };
  if (name !== WIKI_PATTERNS && (isWikiRoot(path) || hasOnlyWikiFolders(path))) return wiki(path);
  if (written !== undefined) return { root: path, only: '', patterns: '', wiki: false };
  throw new UserError('There is no .planwerk/review_patterns here. Name a folder, or start one with `patterns new`.');
}

/** A wiki need have no home page, and its folders may be misspelt. */
function hasOnlyWikiFolders(path: string): boolean {
  const entries = readdirSync(path, { withFileTypes: true });
  const folders = entries.filter((entry) => entry.isDirectory() && !entry.name.startsWith('.'));
  const areWikiFolders = folders.every(({ name }) => name !== 'patterns' && folderMeant(name));
  return folders.length > 0 && areWikiFolders;
}
