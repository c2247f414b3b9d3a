import type { FileSource } from '../../core/files.ts';
import { sha256 } from '../../core/hash.ts';
import { builtInPatterns } from '../../knowledge/built-in.ts';
import { isInMemoryFolder, type MemoryPage } from '../../knowledge/memory/load.ts';
import { parsePattern } from '../../knowledge/patterns/parse.ts';
import type { Pattern } from '../../knowledge/patterns/pattern.ts';
import { patternText } from '../../knowledge/patterns/prompt.ts';
import type { Knowledge } from '../context/load.ts';
import { readPatternPages } from '../context/wiki-patterns.ts';

/** A page that exists already. */
export interface KnownPage {
  /** A wiki page's path, or else its source and its path there. */
  id: string;
  title: string;
  /** A pattern's hint, or a memory page's summary. */
  summary: string;
  text: string;
  /** Undefined for a memory page. */
  pattern?: Pattern;
  /** Whether it is on the wiki, and `text` is the page as it was written. */
  revisable: boolean;
}

export interface Known {
  pages: KnownPage[];
  /** Every file of the wiki, whether it was loaded or not. */
  wikiPaths: string[];
  wiki: FileSource | undefined;
}

/** The run warned of unreadable pages when it loaded them. */
const silent = (): void => {};

/**
 * All that a proposal could repeat: the run's patterns and memory, and the catalog and wiki patterns that it left out or
 * overrode. Without the wiki's files, its patterns can be read but not updated.
 */
export async function loadKnown(
  { allPatterns, memory }: Pick<Knowledge, 'allPatterns' | 'memory'>,
  wiki: FileSource | undefined,
): Promise<Known> {
  const catalog = await builtInPatterns();
  const others = allPatterns.filter(({ tier }) => tier !== 'built-in' && !(wiki && tier === 'wiki'));
  return {
    pages: [
      ...(wiki ? await wikiPatterns(wiki) : []),
      ...memory.map(knownMemory),
      ...[...others, ...catalog].map((pattern) => knownPattern(pattern, undefined)),
    ],
    wikiPaths: (await wiki?.list(''))?.map(({ path }) => path) ?? [],
    wiki,
  };
}

/** Only `open_page` shows it, so a session that names it has read that very text, live or in a cached run. */
export function revisionOf({ id, text }: KnownPage): string {
  return sha256(`${id}\0${text}`).slice(0, 10);
}

/** A wiki's web editor saves CRLF, and an update that changed every line end would hide what it really changes. */
export async function withLineEndsOf(path: string, text: string, { wiki }: Known): Promise<string> {
  const [bytes] = (await wiki?.read(await wiki.list(path))) ?? [];
  return bytes && Buffer.from(bytes).includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
}

/** Undefined when the text is no pattern. */
export async function patternAt(path: string, text: string): Promise<KnownPage | undefined> {
  const pattern = await parsePattern(text, { tier: 'wiki', path, origin: path }, silent);
  return pattern && knownPattern(pattern, text);
}

async function wikiPatterns(wiki: FileSource): Promise<KnownPage[]> {
  return (await readPatternPages(wiki, silent)).map(({ pattern, text }) => knownPattern(pattern, text));
}

function knownPattern(pattern: Pattern, written: string | undefined): KnownPage {
  return {
    id: pattern.tier === 'wiki' ? pattern.path : pattern.origin,
    title: pattern.name,
    summary: pattern.hint,
    text: written ?? patternText(pattern),
    pattern,
    revisable: written !== undefined && pattern.path.startsWith('review_patterns/'),
  };
}

function knownMemory(page: MemoryPage): KnownPage {
  const { name, title, summary = '', body } = page;
  const revisable = isInMemoryFolder(page);
  return { id: revisable ? `memory/${name}` : name, title, summary, text: `${body}\n`, revisable };
}
