import { posix } from 'node:path';
import type { FileEntry } from '../../core/files.ts';
import type { Log } from '../../core/log.ts';
import type { Tree } from '../../git/tree.ts';
import { MARKDOWN_EXTENSION, MAX_PAGE_BYTES, type Page, readPages } from '../../knowledge/page.ts';

const CHECKLIST = '.planwerk/checklist.md';
const CHECKLIST_ADDITIONS = '.planwerk/checklist.d';
const GLOSSARIES = ['GLOSSARY.md', 'CONTEXT.md', '.planwerk/context.md'];
const TODO_LISTS = ['TODOS.md', 'TODO.md', 'todos.md'];
const INSTRUCTION_FILES = ['REVIEW.md', 'AGENTS.md', 'CLAUDE.md'];

/** What a repository's own files tell a session. Symlinks, blank files and those over 64 KB do not count. */
export class Guidance {
  constructor(
    private readonly tree: Tree,
    private readonly log: Log,
  ) {}

  /** The repository's checklist or else the built-in one, with the additions of `checklist.d`. */
  async checklist(builtIn: string): Promise<string> {
    const [own] = await this.pages([CHECKLIST]);
    const inFolder = (await this.tree.list(CHECKLIST_ADDITIONS)).filter(
      ({ path, kind }) =>
        kind === 'file' && posix.dirname(path) === CHECKLIST_ADDITIONS && MARKDOWN_EXTENSION.test(path),
    );
    const fitting: FileEntry[] = [];
    let used = 0;
    for (const entry of inFolder) {
      used += entry.size;
      if (used <= MAX_PAGE_BYTES) fitting.push(entry);
      else this.log.warn(`${entry.path} is ignored: ${CHECKLIST_ADDITIONS} may hold 64 KB in all.`);
    }
    return [own?.text ?? builtIn, ...(await this.#read(fitting)).map((page) => page.text)]
      .map((text) => text.trim())
      .join('\n\n');
  }

  async glossary(): Promise<Page | undefined> {
    return (await this.pages(GLOSSARIES))[0];
  }

  async todos(): Promise<Page | undefined> {
    return (await this.pages(TODO_LISTS))[0];
  }

  /** REVIEW.md, AGENTS.md and CLAUDE.md of the root and of every folder above one of these paths. */
  async instructionsFor(paths: string[]): Promise<Page[]> {
    const pages = await this.pages(instructionPaths(paths));
    // CLAUDE.md is often a copy of AGENTS.md.
    return [...new Map(pages.map((page) => [`${posix.dirname(page.path)}\0${page.text}`, page])).values()];
  }

  /** Those of these files that exist and have text, in the same order. */
  async pages(paths: string[]): Promise<Page[]> {
    const entries = await Promise.all(paths.map((path) => this.tree.find(path)));
    return this.#read(entries.flatMap((entry) => (entry?.kind === 'file' ? [entry] : [])));
  }

  async #read(entries: FileEntry[]): Promise<Page[]> {
    const pages = await readPages(this.tree, entries, (path, problem) => this.log.warn(`${path}: ${problem}`));
    return pages.filter((page) => page.text.trim() !== '');
  }
}

export function instructionPaths(paths: string[]): string[] {
  const folders = new Set(['']);
  for (const path of paths) {
    for (const { index } of path.matchAll(/\//g)) folders.add(path.slice(0, index + 1));
  }
  return [...folders].sort().flatMap((folder) => INSTRUCTION_FILES.map((name) => folder + name));
}

/** Whether a file steers reviews, or the agents that a team runs. */
export function isRuleFile(path: string): boolean {
  return (
    [CHECKLIST, ...GLOSSARIES, '.mcp.json'].includes(path) ||
    INSTRUCTION_FILES.includes(posix.basename(path)) ||
    /(^|\/)\.planwerk\/(config\.ya?ml$|checklist\.d\/|review_patterns\/)|^\.claude\//.test(path)
  );
}
