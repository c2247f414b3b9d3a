import { posix } from 'node:path';
import type { FileEntry } from '../../core/files.ts';
import type { Log } from '../../core/log.ts';
import type { Unchecked } from '../../core/report.ts';
import { linkTarget } from '../../git/links.ts';
import type { Tree } from '../../git/tree.ts';
import { blocksOf } from '../../knowledge/markdown.ts';
import { MARKDOWN_EXTENSION, MAX_PAGE_BYTES, noting, type Page, readPages, type Warn } from '../../knowledge/page.ts';
import { isForeignRuleFile } from '../../knowledge/patterns/foreign.ts';

const CHECKLIST = '.planwerk/checklist.md';
const CHECKLIST_ADDITIONS = '.planwerk/checklist.d';
const GLOSSARIES = ['GLOSSARY.md', 'CONTEXT.md', '.planwerk/context.md'];
const TODO_LISTS = ['TODOS.md', 'TODO.md', 'todos.md'];
const INSTRUCTION_FILES = [
  'REVIEW.md',
  'AGENTS.md',
  'CLAUDE.md',
  'BUGBOT.md',
  '.cursor/BUGBOT.md',
  '.cursorrules',
  '.github/copilot-instructions.md',
];
const MAX_IMPORT_DEPTH = 5;
const MAX_IMPORTS = 20;

export interface Instruction extends Page {
  /** It holds for the files below this one: empty, or ending in a slash. */
  folder: string;
}

/** What a repository's own files tell a session. Blank files and those over 64 KB do not count. */
export class Guidance {
  /** The checklists and instructions that were asked for and could not be read. */
  readonly unread: Unchecked[] = [];

  /** The files that instructions import or link to. They steer a review as much. */
  readonly referred = new Set<string>();

  constructor(
    private readonly tree: Tree,
    private readonly log: Log,
  ) {}

  /** The repository's checklist or else the built-in one, with the additions of `checklist.d`. */
  async checklist(builtIn: string): Promise<string> {
    const warn = noting(this.unread, this.log);
    const [own] = await this.#rules([CHECKLIST]);
    const inFolder = (await this.tree.list(CHECKLIST_ADDITIONS)).filter(
      ({ path }) => posix.dirname(path) === CHECKLIST_ADDITIONS && MARKDOWN_EXTENSION.test(path),
    );
    const fitting: string[] = [];
    let used = 0;
    for (const entry of inFolder) {
      used += entry.size;
      if (used <= MAX_PAGE_BYTES) fitting.push(entry.path);
      else warn(`${entry.path}: it is ignored, since ${CHECKLIST_ADDITIONS} may hold 64 KB in all. Shorten the files.`);
    }
    return [own?.text ?? builtIn, ...(await this.#rules(fitting)).map((page) => page.text)]
      .map((text) => text.trim())
      .join('\n\n');
  }

  async glossary(): Promise<Page | undefined> {
    return (await this.pages(GLOSSARIES))[0];
  }

  async todos(): Promise<Page | undefined> {
    return (await this.pages(TODO_LISTS))[0];
  }

  /** The instructions of the root and of every folder above one of these paths, each followed by what it imports. */
  async instructionsFor(paths: string[]): Promise<Instruction[]> {
    const folders = new Map(
      foldersAbove(paths)
        .flatMap((folder) => INSTRUCTION_FILES.map((name) => [folder + name, folder]))
        .reverse() as [string, string][],
    );
    const pages = await this.#rules([...folders.keys()].reverse());
    const seen = new Set(pages.map(({ path }) => path));
    const all: Instruction[] = [];
    const add = async (page: Page, folder: string, depth: number): Promise<void> => {
      all.push({ ...page, folder });
      const prose = [...blocksOf(page.text.split('\n'))]
        .flatMap(({ kind, text }) => (kind === 'line' ? text : []))
        .join('\n');
      for (const path of await this.#existing(page, prose.matchAll(/\]\(([^)\s#]+\.mdx?)[)#]|`([^`\s]+\.mdx?)`/gi)))
        this.referred.add(path);
      const imports = await this.#existing(page, prose.replace(/`[^`\n]*`/g, '').matchAll(/(?<!\S)@([\w./-]*\w)/g));
      for (const path of depth < MAX_IMPORT_DEPTH ? imports.slice(0, MAX_IMPORTS) : []) {
        if (seen.has(path)) continue;
        seen.add(path);
        this.referred.add(path);
        for (const imported of await this.pages([path])) await add(imported, folder, depth + 1);
      }
    };
    for (const page of pages) await add(page, folders.get(page.path) ?? '', 0);
    // CLAUDE.md is often a copy of AGENTS.md.
    return [...new Map(all.map((page) => [`${page.folder}\0${page.text}`, page])).values()];
  }

  /** The files that these matches name, from the page's folder or else from the root. */
  async #existing(page: Page, matches: Iterable<RegExpMatchArray>): Promise<string[]> {
    const found: string[] = [];
    for (const [, first, written = first ?? ''] of matches) {
      for (const path of [posix.join(posix.dirname(page.path), written), posix.join('.', written)]) {
        if ((await this.tree.find(path))?.kind !== 'file') continue;
        found.push(path);
        break;
      }
    }
    return found;
  }

  /** Those of these files that exist and have text, in the same order. */
  async pages(paths: string[]): Promise<Page[]> {
    const entries = await Promise.all(paths.map((path) => this.tree.find(path)));
    return this.#read(
      entries.flatMap((entry) => (entry?.kind === 'file' ? [entry] : [])),
      (message) => this.log.warn(message),
    );
  }

  /** Pages that say what to check, so that none may be lost in silence. A symlink stands for its file in this tree. */
  async #rules(paths: string[]): Promise<Page[]> {
    const warn = noting(this.unread, this.log);
    const entries: FileEntry[] = [];
    for (const path of paths) {
      const entry = await this.tree.find(path);
      if (entry?.kind === 'file') entries.push(entry);
      if (entry?.kind !== 'symlink') continue;
      const target = await linkTarget(this.tree, path);
      if (target !== undefined && paths.includes(target)) continue;
      const linked = target === undefined ? undefined : await this.tree.find(target);
      if (linked?.kind === 'file') entries.push({ ...linked, path });
      else warn(`${path}: it is a symlink to no file of this repository. Put the text itself there.`);
    }
    return this.#read(entries, warn);
  }

  async #read(entries: FileEntry[], warn: Warn): Promise<Page[]> {
    const pages = await readPages(this.tree, entries, (path, problem) => warn(`${path}: ${problem}`));
    return pages.filter((page) => page.text.trim() !== '');
  }
}

function foldersAbove(paths: string[]): string[] {
  const folders = new Set(['']);
  for (const path of paths) {
    for (const { index } of path.matchAll(/\//g)) folders.add(path.slice(0, index + 1));
  }
  return [...folders].sort();
}

/** Whether a file steers reviews, or the agents that a team runs. */
export function isRuleFile(path: string): boolean {
  return (
    [CHECKLIST, ...GLOSSARIES, '.mcp.json'].includes(path) ||
    INSTRUCTION_FILES.some((name) => `/${path}`.endsWith(`/${name}`)) ||
    isForeignRuleFile(path) ||
    /(^|\/)\.planwerk\/(config\.ya?ml$|checklist\.d\/|review_patterns\/)|^\.claude\//.test(path)
  );
}
