import { SEVERITIES, type Severity } from '../../core/severity.ts';
import { type Block, blocksOf, fieldOf, headingOf, oneLine } from '../markdown.ts';
import type { Page, Warn } from '../page.ts';
import { globProblem } from './globs.ts';
import { parseHeader } from './header.ts';
import { CATEGORIES, isRule, type Pattern, type RuleBlock } from './pattern.ts';
import { tagNamed } from './tags.ts';

type Place = Pick<Pattern, 'tier' | 'path' | 'origin'>;

/** Fields that ordinary wiki pages do not have. */
const TELLTALE_KEYS = ['reviewarea', 'detectionhint', 'severity', 'applieswhen', 'appliestopaths'];

/** The pattern on a page, or nothing when the page is not one. */
export async function parsePattern(text: string, place: Place, warn: Warn): Promise<Pattern | undefined> {
  const lines = text.split('\n');
  const blocks = [...blocksOf(lines)];
  const bodyStart = blocks.find((block) => headingOf(block)?.level === 2)?.start ?? lines.length;
  const report = (problem: string): void => warn(`${place.origin}: ${problem}`);
  const headerProblems: string[] = [];
  const {
    name = nameOfFile(place.path),
    fields,
    prose,
  } = await parseHeader(
    blocks.filter(({ start }) => start < bodyStart),
    (problem) => headerProblems.push(problem),
  );
  if (name === undefined) {
    if (TELLTALE_KEYS.some((key) => fields.has(key)) || blocks.some(looksLikePattern)) {
      headerProblems.forEach(report);
      report('skipped: it looks like a pattern but lacks the title. Start it with "# Review Pattern: <name>".');
    }
    return undefined;
  }
  headerProblems.forEach(report);

  const field = (key: string): string => oneLine(fields.get(key) ?? '');
  const introduction = prose.flatMap(({ start, end }) => lines.slice(start, end)).join('\n');
  return {
    name: unescaped(name),
    ...place,
    area: field('reviewarea'),
    hint: unescaped(field('detectionhint')),
    severity: severityOf(field('severity'), report),
    category: CATEGORIES.find((category) => category === bare(field('category')).toLowerCase()) ?? 'general',
    appliesWhen: listOf(field('applieswhen')).map(tagNamed),
    appliesToPaths: listOf(field('appliestopaths')).filter((glob) => isUsable(glob, report)),
    sources: listOf(field('sources')).join(', '),
    body: `${introduction.trim()}\n\n${lines.slice(bodyStart).join('\n')}`.trim(),
    rules: blocks.filter(isRule).map(({ text, start }): RuleBlock => ({ text, line: start + 1 })),
  };
}

/** GitHub's wiki editor keeps a page's title in its file name alone. */
function nameOfFile(path: string): string | undefined {
  return /(?:^|\/)review[ -]pattern[ -]?:[ -]*([^/]+)\.md$/i
    .exec(path)?.[1]
    ?.replaceAll('-', ' ')
    .replaceAll('\u2010', '-');
}

/** Whether a page is worth parsing where most pages are no patterns. */
export function mayBePattern({ path, text }: Page): boolean {
  return nameOfFile(path) !== undefined || /^(?: {0,3}#|title:) +["']?review[ -]pattern ?:/im.test(text);
}

function looksLikePattern(block: Block): boolean {
  if (block.kind === 'front-matter') return /review[ -]pattern ?:/i.test(block.text);
  if (block.kind !== 'line') return isRule(block);
  const key = fieldOf(block.text)?.key;
  return key === 'reviewarea' || key === 'detectionhint' || /^\W{0,8}review pattern ?:/i.test(block.text);
}

/** A page's Markdown needs `\_`. A name or a hint is shown as plain text. */
function unescaped(markdown: string): string {
  return markdown.replace(/(`+).*?\1|\\([_*[\]<>#@])/g, (all, _ticks, escaped?: string) => escaped ?? all);
}

function severityOf(written: string, warn: Warn): Severity | undefined {
  const severity = SEVERITIES.find((known) => known === bare(written).replaceAll('*', '').toUpperCase());
  if (!severity && written !== '') {
    warn(`severity "${written}" is unknown, so the pattern has none. Use one of ${SEVERITIES.join(', ')}.`);
  }
  return severity;
}

function isUsable(glob: string, warn: Warn): boolean {
  const problem = globProblem(glob);
  if (problem) warn(`the Applies-To-Paths entry "${glob}" is ignored: ${problem}`);
  return !problem;
}

/** Splits at commas, except those inside braces. */
export function listOf(value: string): string[] {
  const items: string[] = [];
  let depth = 0;
  let start = 0;
  for (const { 0: mark, index } of value.matchAll(/[{},]/g)) {
    if (mark === '{') depth++;
    else if (mark === '}') depth = Math.max(0, depth - 1);
    else if (depth === 0) {
      items.push(value.slice(start, index));
      start = index + 1;
    }
  }
  return [...items, value.slice(start)].map(bare).filter((item) => item !== '');
}

/** Without the backticks or quotes that people put around a value. */
function bare(value: string): string {
  return value.trim().replace(/^[`"'“‘]|[`"'”’]$/g, '');
}
