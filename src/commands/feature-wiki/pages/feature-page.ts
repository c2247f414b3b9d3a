import { paragraphs } from '../../../core/template.ts';
import { isDate } from '../../../core/text.ts';
import { blocksOf, headingOf } from '../../../knowledge/markdown.ts';
import type { Store } from './store.ts';

const MARKER = '<!-- planwerk-agent:feature v1 -->';
const HOW_IT_WORKS = 'How it works';
const CHANGELOG = 'Changelog';
const ENTRY = /^ ?[-*+]\s+[*_`[]*(\d{4}-\d\d-\d\d)[*_`\]:,]*\s+(?:[-–—:]\s+)?(.*)/;
/** What an entry that was wrapped goes on with: a line that starts no item and no heading. */
const CONTINUATION = /^\s*(?![-*+]\s|#+\s)\S/;
const CITED_PULL = /\[([\w-]+\/[\w.-]+#\d+)\]\(/g;

export interface ChangelogEntry {
  date: string;
  /** Markdown, its citation included. */
  text: string;
  /** `owner/repo#123`; an entry written by hand may have none. */
  pull: string | undefined;
}

/** All text is Markdown as it is stored. */
export interface FeaturePage {
  id: string;
  /** Front matter or comments above the title, other than our marker. */
  preamble: string;
  title: string;
  overview: string;
  howItWorks: string;
  /** Sections that people added, with their headings. A rewrite keeps them. */
  otherSections: string[];
  /** Kept as text, so that no line of it is ever lost. */
  changelog: string;
}

export function parseFeaturePage(id: string, text: string): FeaturePage {
  const lines = withHashHeadings(text.split('\n'));
  const sections = [{ heading: '', level: 0, lines: [] as string[] }];
  for (const block of blocksOf(lines)) {
    const heading = headingOf(block);
    const opens =
      heading && (heading.level <= 2 || [HOW_IT_WORKS, CHANGELOG].some((name) => isNamed(heading.title, name)));
    if (opens) sections.push({ heading: heading.title, level: heading.level, lines: [] });
    else if (block.text.trim() !== MARKER) sections.at(-1)?.lines.push(lines.slice(block.start, block.end).join('\n'));
  }
  const [top, ...headed] = sections.map((section) => ({ ...section, body: section.lines.join('\n').trim() }));
  const title = headed[0]?.level === 1 ? headed[0] : undefined;
  const named = (name: string): typeof headed =>
    headed.filter((section) => section !== title && isNamed(section.heading, name));
  const bodyOf = (name: string): string => paragraphs(...named(name).map(({ body }) => body));
  const owned = new Set([title, ...named('Overview'), ...named(HOW_IT_WORKS), ...named(CHANGELOG)]);
  const overview = paragraphs((title ?? top)?.body, bodyOf('Overview'));
  const howItWorks = bodyOf(HOW_IT_WORKS);
  return {
    id,
    preamble: title ? (top?.body ?? '') : '',
    title: title?.heading ?? id.replace('features/', ''),
    overview,
    howItWorks,
    otherSections: headed
      .filter((section) => !owned.has(section))
      .map(({ heading, body }) => paragraphs(`## ${heading}`, body)),
    // Entries under no heading that we know would otherwise go with the text that a rewrite replaces.
    changelog: bodyOf(CHANGELOG) || entryLines(`${overview}\n\n${howItWorks}`).join('\n'),
  };
}

function isNamed(heading: string, name: string): boolean {
  const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  return letters(heading) === letters(name);
}

/** Headings that are underlined with `===` or `---` get `#` or `##` instead. */
function withHashHeadings(lines: string[]): string[] {
  const result = [...lines];
  for (const { kind, start, text } of blocksOf(lines)) {
    const underline = /^(={2,}|-{2,})\s*$/.exec(lines[start + 1] ?? '')?.[1];
    if (kind === 'line' && underline && /^[\p{L}\p{N}]/u.test(text) && !lines[start - 1]?.trim())
      result.splice(start, 2, `${underline.startsWith('=') ? '#' : '##'} ${text}`, '');
  }
  return result;
}

export function renderFeaturePage(page: FeaturePage): string {
  const { preamble, title, overview, howItWorks, otherSections, changelog } = page;
  return `${paragraphs(preamble, MARKER, `# ${title}`, overview, `## ${HOW_IT_WORKS}`, howItWorks, ...otherSections, `## ${CHANGELOG}`, changelog)}\n`;
}

export function entriesOf({ changelog }: FeaturePage): ChangelogEntry[] {
  return entryLines(changelog).flatMap((line) => {
    const [, date = '', text = ''] = ENTRY.exec(line) ?? [];
    return isDate(date) ? [{ date, text, pull: [...text.matchAll(CITED_PULL)].at(-1)?.[1] }] : [];
  });
}

/** Each entry on one line. */
function entryLines(text: string): string[] {
  const entries: string[][] = [];
  let open = false;
  for (const line of text.split('\n')) {
    const starts = ENTRY.test(line);
    if (starts) entries.push([]);
    open = starts || (open && CONTINUATION.test(line));
    if (open) entries.at(-1)?.push(line.trim());
  }
  return entries.map((lines) => lines.join(' '));
}

/** The date of the newest entry. */
export function lastChanged(page: FeaturePage): string | undefined {
  return entriesOf(page)
    .map(({ date }) => date)
    .sort()
    .at(-1);
}

/** The changelog with one more entry, newest first. */
export function withEntry(changelog: string, { date, text }: Omit<ChangelogEntry, 'pull'>): string {
  const lines = changelog === '' ? [] : changelog.split('\n');
  const before = lines.findIndex((line) => (ENTRY.exec(line)?.[1] ?? '9999') <= date);
  return lines.toSpliced(before < 0 ? lines.length : before, 0, `- ${date}: ${text}`).join('\n');
}

/** What is wrong with a page's shape. */
export function faultsOf(page: FeaturePage): string[] {
  const faults = {
    'has no overview': !page.overview,
    [`has no "${HOW_IT_WORKS}" section`]: !page.howItWorks,
    'has no dated changelog entry': entriesOf(page).length === 0,
  };
  return Object.entries(faults).flatMap(([fault, present]) => (present ? [fault] : []));
}

export async function readFeaturePage(store: Store, id: string): Promise<FeaturePage | undefined> {
  const text = await store.page(id);
  return text === undefined ? undefined : parseFeaturePage(id, text);
}

export async function readFeaturePages(store: Store): Promise<FeaturePage[]> {
  const pages: FeaturePage[] = [];
  for (const id of store.list('features')) {
    const page = await readFeaturePage(store, id);
    if (page) pages.push(page);
  }
  return pages;
}
