import type { FileEntry, FileSource } from '../../core/files.ts';
import { blocksOf, fieldOf, oneLine } from '../markdown.ts';
import { MARKDOWN_EXTENSION, MAX_PAGE_BYTES, MAY_BE_PAGE, readPages, type Warn } from '../page.ts';

export interface MemoryPage {
  /** Its path below `memory/`. A page that stands elsewhere has `wiki:` or `repo:` before its whole path. */
  name: string;
  title: string;
  summary?: string;
  body: string;
}

const FOLDER = 'memory';
const MAX_TOTAL_BYTES = 16 * 1024 * 1024;
export const MAX_DOCUMENT_BYTES = 512 * 1024;
const MAX_FIELD_BYTES = 300;

/** Whether it is in the wiki's `memory/`, where runs may update or prune it. */
export function isInMemoryFolder({ name }: MemoryPage): boolean {
  return !/^(wiki|repo):/.test(name);
}

/** The pages in a wiki's `memory/` in byte order of name, and then the ordinary pages that `globs` name. */
export async function loadMemory(files: FileSource, warn: Warn, globs: string[] = []): Promise<MemoryPage[]> {
  const entries = withinTotal(pageEntries(await files.list(FOLDER), warn), warn);
  const pages = await readPages(files, entries, (path, problem) => warn(`wiki page ${path}: ${problem}`));
  const own = pages.map(({ path, text }) => parsePage(nameOf(path), text.trim()));
  return [...own, ...(await ordinaryPages(files, globs, warn))].filter((page) => page.body !== '');
}

async function ordinaryPages(files: FileSource, globs: string[], warn: Warn): Promise<MemoryPage[]> {
  if (globs.length === 0) return [];
  const { pathMatcher } = await import('../patterns/globs.ts');
  const all = (await files.list('')).filter(
    ({ path, kind }) =>
      kind === 'file' && MARKDOWN_EXTENSION.test(path) && !/^(memory|review_patterns)\/|(^|\/)_|\p{Cc}/u.test(path),
  );
  // People name a page as the wiki shows it: with spaces, and without its extension.
  const spellings = (path: string): string[] => [path, path.slice(0, -3), path.slice(0, -3).replaceAll('-', ' ')];
  const matching = (glob: string): FileEntry[] => {
    const matches = pathMatcher([glob]);
    return all.filter(({ path }) => spellings(path).some((name) => name === glob || matches(name)));
  };
  const unwanted = new Set(globs.filter((glob) => glob.startsWith('!')).flatMap((glob) => matching(glob.slice(1))));
  const wanted = new Set<FileEntry>();
  for (const glob of globs.filter((each) => !each.startsWith('!'))) {
    const found = matching(glob);
    if (found.length === 0) warn(`wiki.memory ${glob}: no page has that name. Correct it, or remove it.`);
    for (const entry of found) if (!unwanted.has(entry)) wanted.add(entry);
  }
  const entries = withinTotal(
    all.filter((entry) => wanted.has(entry)),
    warn,
  );
  const pages = await readPages(
    files,
    entries,
    (path, problem) => warn(`wiki page ${path}: ${problem}`),
    MAX_DOCUMENT_BYTES,
  );
  return pages.map(({ path, text }) => parseDocument(`wiki:${path}`, text.trim()));
}

/** A page that was not written as memory, so its first sentences stand in for a summary. */
export function parseDocument(name: string, body: string, summarised = body): MemoryPage {
  const page = parsePage(name, body);
  const prose = [...blocksOf(summarised.split('\n'))].filter(
    ({ kind, text }) => kind === 'line' && /^\s*[\p{L}`*].{30}/u.test(text),
  );
  const summary =
    page.summary ??
    clipped(
      prose
        .slice(0, 2)
        .map(({ text }) => text)
        .join(' '),
    );
  return summary ? { ...page, summary } : page;
}

function nameOf(path: string): string {
  return path.slice(FOLDER.length + 1);
}

function pageEntries(entries: FileEntry[], warn: Warn): FileEntry[] {
  return entries.filter(({ path, kind }) => {
    if (path === FOLDER && kind === 'symlink') {
      warn(`wiki folder ${FOLDER}/: it is a symlink, which is not followed. Make it a real folder.`);
    } else if (kind === 'symlink' && MAY_BE_PAGE.test(path)) {
      warn(`wiki page ${path}: it is a symlink, which is not followed. Put the page itself there.`);
    }
    if (kind !== 'file' || !MARKDOWN_EXTENSION.test(path)) return false;
    if (!/\p{Cc}/u.test(path)) return true;
    warn(`wiki page ${path.replace(/\p{Cc}/gu, '?')}: skipped: its name has a control character. Rename it.`);
    return false;
  });
}

function withinTotal(entries: FileEntry[], warn: Warn): FileEntry[] {
  let total = 0;
  for (const [index, { path, size }] of entries.entries()) {
    if (size <= MAX_PAGE_BYTES) total += size;
    if (total <= MAX_TOTAL_BYTES) continue;
    warn(
      `wiki folder ${FOLDER}/: it holds over 16 MB; pages skipped, from ${path} on: ${entries.length - index}. ` +
        'Remove or shorten pages.',
    );
    return entries.slice(0, index);
  }
  return entries;
}

function parsePage(name: string, body: string): MemoryPage {
  let title: string | undefined;
  // Most pages without a summary need not be scanned past their title.
  let summary = /summary/i.test(body) ? undefined : '';
  for (const { kind, text } of blocksOf(body.split('\n'))) {
    if (kind !== 'line') continue;
    const field = fieldOf(text);
    if (/^#\s/.test(text)) title ??= text.slice(2);
    // A heading below the first prose is a section's.
    else if (/[\p{L}\p{N}]/u.test(text.replace(/\[?!\[.*/, '')) && !field?.bold) title ??= '';
    if (field?.bold && field.key === 'summary') summary ??= field.value;
    if (title !== undefined && summary !== undefined) break;
  }
  return {
    name,
    title: clipped(title ?? '') || clipped(name.replace(/^(wiki|repo):|^.*\//g, '').replace(MARKDOWN_EXTENSION, '')),
    ...(summary ? { summary: clipped(summary) } : {}),
    body,
  };
}

function clipped(field: string): string {
  const text = oneLine(field);
  if (Buffer.byteLength(text) <= MAX_FIELD_BYTES) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(MAX_FIELD_BYTES));
  return `${text.slice(0, read)}...`;
}
