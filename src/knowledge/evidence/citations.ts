import { posix } from 'node:path';
import { blocksOf, fieldOf } from '../markdown.ts';

export interface Citation {
  /** A file or a folder, from the repository's root. */
  path: string;
  symbol?: string;
  /** A commit that had this code, perhaps abbreviated. */
  commit?: string;
}

/** Each `line` is the page's, counted from 1. */
export interface Evidence {
  citations: (Citation & { line: number })[];
  malformed: { text: string; line: number; problem: string }[];
}

const MAX_ENTRY_CHARACTERS = 1000;
const BULLET = /^\s*[-*+] /;
/** Up to a comma or semicolon that is outside backticks. */
const ENTRY = /(?:`[^`]*`|[^,;])+/g;
const COMMIT = /(?: ?@ ?|\bat )`?([0-9a-f]{7,64})`?$/i;
const LINES = /(?::|#L)\d+(?:[-–:]L?\d+)?(?=#|$)/;
const SYMBOL = /#([^#/]+)$/;

/** The `**Evidence**:` lines of a page, outside its examples and comments. */
export function parseEvidence(pageText: string): Evidence {
  const evidence: Evidence = { citations: [], malformed: [] };
  if (!/evidence/i.test(pageText)) return evidence;
  for (const { value, line, bold } of evidenceLines(pageText)) {
    for (const text of (value.match(ENTRY) ?? []).map((entry) => entry.trim()).filter(Boolean)) {
      const parsed = parseEntry(text);
      // Without emphasis, "Evidence:" may just begin a sentence.
      if (!bold && (typeof parsed === 'string' || !/[./]/.test(parsed.path))) continue;
      if (typeof parsed === 'string') evidence.malformed.push({ text, line, problem: parsed });
      else evidence.citations.push({ ...parsed, line });
    }
  }
  return evidence;
}

/** The whole line, or nothing without citations. What would not be read back as given is left out. */
export function renderEvidence(citations: readonly Citation[]): string {
  const entries = citations.flatMap((citation) => {
    const entry = [citation, { ...citation, symbol: undefined }].find(readsBack);
    return entry ? [renderEntry(entry)] : [];
  });
  return entries.length > 0 ? `**Evidence**: ${[...new Set(entries)].join(', ')}` : '';
}

function renderEntry({ path, symbol, commit }: Citation): string {
  return `\`${path}${symbol ? `#${symbol}` : ''}\`${commit ? ` @ ${commit}` : ''}`;
}

function readsBack(citation: Citation): boolean {
  const entry = renderEntry(citation);
  const parsed = parseEntry(entry);
  return typeof parsed !== 'string' && parsed.path === citation.path && renderEntry(parsed) === entry;
}

/** A value may be wrapped after a comma, or written as bullets below its key. */
function* evidenceLines(pageText: string): Generator<{ value: string; line: number; bold: boolean }> {
  let open: { bold: boolean; wraps: boolean; bullets: boolean } | undefined;
  for (const { kind, text, start } of blocksOf(pageText.replace(/^\uFEFF/, '').split(/\r\n?|\n/))) {
    const field = kind === 'line' ? fieldOf(text) : undefined;
    const line = start + 1;
    if (field?.key === 'evidence') {
      open = { bold: field.bold, wraps: /(^|,)$/.test(field.value), bullets: field.value === '' };
      yield { value: field.value, line, bold: field.bold };
    } else if (!open || kind !== 'line' || field?.bold || text.startsWith('#')) open = undefined;
    else if (text.trim() === '') open.wraps = false;
    else if (BULLET.test(text) ? open.bullets : open.wraps) {
      open.wraps = text.trimEnd().endsWith(',');
      yield { value: text.replace(BULLET, ''), line, bold: open.bold };
    } else open = undefined;
  }
}

/** The citation, or what is wrong with it. */
function parseEntry(entry: string): Citation | string {
  if (entry.length > MAX_ENTRY_CHARACTERS || /\p{Cc}/u.test(entry)) return 'it is not a path';
  if (entry.includes('://')) return 'it is a link; write the path from the root of the repository';
  const text = entry.replace(/^and /, '').replace(/\.$/, '');
  const commit = COMMIT.exec(text)?.[1]?.toLowerCase();
  const written = text.replace(COMMIT, '').trim();
  if (/ @ /.test(written)) return 'what follows "@" is not a commit id of at least 7 hex digits';
  if (/\s/.test(written.replace(/`[^`]*(`|$)/g, ''))) {
    return 'it is not like `path#symbol @ commit`; separate entries by commas, and put a path with spaces in backticks';
  }
  const place = written.replaceAll('`', '').trim().replace(LINES, '');
  const symbol = SYMBOL.exec(place)?.[1]?.replace(/\(\)$/, '').trim();
  const path = posix.normalize(`./${place.replace(SYMBOL, '').replaceAll('\\', '/')}`).replace(/\/$/, '');
  if (path === '.') return 'it names no file';
  if (path === '..' || path.startsWith('../')) return 'it is outside the repository';
  return { path, ...(symbol ? { symbol } : {}), ...(commit ? { commit } : {}) };
}
