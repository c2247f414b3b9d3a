import type { FileEntry, FileSource } from '../../core/files.ts';
import { blocksOf, fieldOf, oneLine } from '../markdown.ts';
import { MARKDOWN_EXTENSION, MAX_PAGE_BYTES, MAY_BE_PAGE, readPages, type Warn } from '../page.ts';

export interface MemoryPage {
  /** The file name, with its extension. */
  name: string;
  title: string;
  summary?: string;
  body: string;
}

const FOLDER = 'memory';
const MAX_TOTAL_BYTES = 16 * 1024 * 1024;
const MAX_FIELD_BYTES = 300;

/** The pages directly in a wiki's `memory/`, in byte order of name. */
export async function loadMemory(files: FileSource, warn: Warn): Promise<MemoryPage[]> {
  const entries = withinTotal(pageEntries(await files.list(FOLDER), warn), warn);
  const pages = await readPages(files, entries, (path, problem) => warn(`wiki page ${path}: ${problem}`));
  return pages.map(({ path, text }) => parsePage(nameOf(path), text.trim())).filter((page) => page.body !== '');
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
    if (kind !== 'file' || nameOf(path).includes('/') || !MARKDOWN_EXTENSION.test(path)) return false;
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
    if (/^#\s/.test(text)) title ??= text.slice(2);
    const field = fieldOf(text);
    if (field?.bold && field.key === 'summary') summary ??= field.value;
    if (title !== undefined && summary !== undefined) break;
  }
  return {
    name,
    title: clipped(title ?? '') || clipped(name.replace(MARKDOWN_EXTENSION, '')),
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
