import { posix } from 'node:path';
import picomatch from 'picomatch';
import * as z from 'zod';
import type { ChangedFile } from '../../core/change.ts';
import { groupBy } from '../../core/group.ts';
import { describeFile, quotePath, renderPatch, splitLines } from '../../core/patch.ts';
import { maskPrivateKeys, maskShapes } from '../../core/redact.ts';
import { truncate } from '../../core/text.ts';
import { GitError } from '../../git/git.ts';
import { type GrepResult, grep } from '../../git/grep.ts';
import type { Tree } from '../../git/tree.ts';
import { filePage, page, startInput } from './page.ts';
import { defineTool, type Tool, ToolError } from './tool.ts';

export interface RepositoryView {
  head: Tree;
  /** Present when a change is being read. */
  change?: { base: Tree; files: ChangedFile[] };
  /** Guidance that the change edits. `read` gives it as `tree` has it. */
  pinned?: { tree: Tree; paths: string[] };
}

const MAX_READ_BYTES = 16 * 1024 * 1024;
const MAX_MATCHES_IN_CONTEXT = 100;
const WITHIN_ONE_LINE = 'A pattern matches within one line, so it has no line break.';
const HOW_TO_NAME_FILES = 'Give one folder, file or glob from the root, such as src/{a,b}.ts.';

/** `read`, `grep` and `glob` over git objects, and `diff` for a change. None can reach the file system. */
export function repositoryTools(view: RepositoryView): Tool[] {
  return [readTool(view), grepTool(view), globTool(view.head), ...(view.change ? [diffTool(view.change.files)] : [])];
}

function baseInput({ change }: RepositoryView): { base?: z.ZodOptional<z.ZodBoolean> } {
  return change ? { base: z.boolean().optional().describe('Look at the code before the change') } : {};
}

function sideOf(view: RepositoryView, base: unknown): Tree {
  return base && view.change ? view.change.base : view.head;
}

function readTool(view: RepositoryView): Tool {
  return defineTool({
    name: 'read',
    description: 'Read a file of the repository, with line numbers.',
    input: z.object({
      path: z.string(),
      start: startInput,
      limit: z.int().min(1).optional().describe('How many lines; 500 by default'),
      ...baseInput(view),
    }),
    async run({ path, start, limit, base }) {
      const pinned = view.pinned?.paths.includes(insideRepository(path)) ? view.pinned.tree : undefined;
      const tree = pinned ?? sideOf(view, base);
      const entry = await tree.find(insideRepository(path));
      if (!entry) throw new ToolError(`There is no file ${quotePath(path)}. Use glob to list files.`);
      if (entry.kind === 'submodule') throw new ToolError('That is a submodule; its files are not available.');
      if (entry.size > MAX_READ_BYTES) throw new ToolError('That file is too large to read. Use grep.');
      const [bytes = new Uint8Array()] = await tree.read([entry]);
      if (entry.kind === 'symlink') return `A symbolic link to ${quotePath(new TextDecoder().decode(bytes))}`;
      const note = pinned
        ? '(This is guidance, so it is shown without the edits of the change. diff has those.)\n'
        : '';
      return note + filePage(bytes, { start, limit });
    },
  });
}

function grepTool(view: RepositoryView): Tool {
  return defineTool({
    name: 'grep',
    description: 'Search the repository line by line. Returns path:line:text.',
    input: z.object({
      pattern: z.string().min(1).describe('Perl-compatible regular expression'),
      path: z.string().optional().describe('Only this directory, file or glob'),
      ignore_case: z.boolean().optional(),
      context: z.int().min(0).max(30).optional().describe('Lines to show around each match'),
      start: startInput,
      ...baseInput(view),
    }),
    async run({ pattern, path, ignore_case: ignoreCase, context, start, base }) {
      if (/[\n\0]/.test(pattern)) throw new ToolError(WITHIN_ONE_LINE);
      const within = path && insideRepository(path) ? await filesAt(sideOf(view, base), path) : undefined;
      if (within?.length === 0) throw new ToolError(`No file is at ${quotePath(path ?? '')}. ${HOW_TO_NAME_FILES}`);
      const { matches, stopped } = await grep(sideOf(view, base), { pattern, within, ignoreCase }).catch((error) => {
        throw error instanceof GitError ? new ToolError(error.message) : error;
      });
      if (stopped === 'time') throw new ToolError('The search took too long. Simplify the pattern or give a path.');
      const lines = context
        ? await withContext(sideOf(view, base), matches.slice(0, MAX_MATCHES_IN_CONTEXT), context)
        : (await withoutKeyLines(sideOf(view, base), matches)).map(
            (match) => `${quotePath(match.path)}:${match.line}:${shortened(match.text)}`,
          );
      if (stopped || (context && matches.length > MAX_MATCHES_IN_CONTEXT))
        lines.push('(too many matches: narrow the search)');
      if (lines.length > 0) return page(lines, { start, limit: context ? 300 : 100 });
      const escapes = pattern.replaceAll('\\\\', '').replace(/\[[^\]]*\]/g, '');
      if (escapes.includes('\\n')) throw new ToolError(WITHIN_ONE_LINE);
      return /\w\\\|\w/.test(escapes) ? 'No matches for a literal bar. For "or", write a|b.' : 'No matches.';
    },
  });
}

function shortened(line: string): string {
  return truncate(maskShapes(line), 300);
}

async function withContext(tree: Tree, matches: GrepResult['matches'], context: number): Promise<string[]> {
  const byPath = groupBy(matches, ({ path }) => path);
  const entries = (await Promise.all([...byPath.keys()].map((path) => tree.find(path)))).flatMap(
    (entry) => entry ?? [],
  );
  const contents = await tree.read(entries);
  return entries.flatMap(({ path }, index) => {
    const lines = maskPrivateKeys(splitLines(new TextDecoder().decode(contents[index])));
    const shown = [`=== ${quotePath(path)}`];
    let last = 0;
    for (const { line } of byPath.get(path) ?? []) {
      if (last > 0 && line - context > last + 1) shown.push('...');
      const first = Math.max(last + 1, line - context);
      last = line + context;
      shown.push(...lines.slice(first - 1, last).map((text, at) => `${first + at}|${shortened(text)}`));
    }
    return shown;
  });
}

/** A line from the middle of a private key is known as one only by its file. */
async function withoutKeyLines(tree: Tree, matches: GrepResult['matches']): Promise<GrepResult['matches']> {
  const suspects = new Set(matches.filter(({ text }) => /[A-Za-z0-9+/=]{40}/.test(text)).map(({ path }) => path));
  if (suspects.size === 0) return matches;
  const marked = await grep(tree, { pattern: '-----(BEGIN|END) .*PRIVATE KEY' });
  const masked = new Map<string, string[]>();
  for (const path of new Set(marked.matches.map((match) => match.path))) {
    const entry = suspects.has(path) && (await tree.find(path));
    if (entry) masked.set(path, maskPrivateKeys(splitLines(new TextDecoder().decode((await tree.read([entry]))[0]))));
  }
  return matches.map((match) => ({ ...match, text: masked.get(match.path)?.[match.line - 1] ?? match.text }));
}

function globTool(tree: Tree): Tool {
  return defineTool({
    name: 'glob',
    description: 'List the files that match a glob, such as src/**/*.ts. One without a slash matches file names.',
    input: z.object({ pattern: z.string().min(1).max(200), start: startInput }),
    async run({ pattern, start }) {
      const paths = await filesAt(tree, pattern);
      if (paths.length === 0 && /[ ,|]/.test(pattern.replace(/\{.*\}/, ''))) throw new ToolError(HOW_TO_NAME_FILES);
      return paths.length === 0 ? 'No files match.' : page(paths.map(quotePath), { start, limit: 300 });
    },
  });
}

/** The files that a path or a glob names. A real name wins, since `app/[id]` is a glob too. */
async function filesAt(tree: Tree, written: string): Promise<string[]> {
  const glob = insideRepository(written) || '**';
  const paths = (await tree.list('')).map((entry) => entry.path);
  const literal = paths.filter((path) => path === glob || path.startsWith(`${glob}/`));
  if (literal.length > 0 && (glob.includes('/') || literal[0] !== glob)) return literal;
  const matches = picomatch([glob, `${glob}/**`, ...(glob.includes('/') ? [] : [`**/${glob}`])], { dot: true });
  return paths.filter((path) => path === glob || matches(path));
}

function diffTool(files: ChangedFile[]): Tool {
  const byPath = new Map(files.map((file) => [file.path, file]));
  return defineTool({
    name: 'diff',
    description: "One file's patch, or without a path the list of all files in the change.",
    input: z.object({ path: z.string().optional(), start: startInput }),
    async run({ path, start }) {
      if (!path) return page(files.map(describeFile), { start, limit: 300 });
      const file = byPath.get(insideRepository(path));
      if (!file) throw new ToolError(`The change does not touch ${quotePath(path)}.`);
      return page(renderPatch(file).split('\n'), { start, limit: 800 });
    },
  });
}

function insideRepository(path: string): string {
  const normal = posix.normalize(path).replace(/^\/|\/$/g, '');
  if (normal.split('/')[0] === '..' || normal.includes('\0'))
    throw new ToolError('Paths are relative to the repository root.');
  return normal === '.' ? '' : normal;
}
