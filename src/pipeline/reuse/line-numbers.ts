// A session is reused when only line numbers differ, so the lines that its answer cites must move with the code.

/** Where a session saw a cited line, or the nearest: in which text, on which of its rows, and under which number. */
export type Sighting = [text: number, row: number, number: number];

/** Of a patch, of a file's page and of grep's matches. */
const NUMBER = /^([ +-]?)(\d+)\||^([^\n:|]+):(\d+):/;
const NUMBERS = new RegExp(NUMBER, 'gm');
const NUMBERED_TOOLS = ['read', 'grep', 'diff', 'definition'];
const NUMBERED_BLOCK = /^<(?:patch|files|code)\b/;
const IN_PROSE = /(?<![\w./-])([\w./-]+\.\w+):(\d+)(?:-(\d+))?\b/g;
const CODE_FIELDS = ['code_snippet', 'suggested_fix', 'evidence'];

/** Other tools give the team's own words, in which a number is content. */
export function resultWithoutNumbers(tool: string, text: string): string {
  return NUMBERED_TOOLS.includes(tool) ? text.replace(NUMBERS, '$1$3|') : text;
}

export function blockWithoutNumbers(block: string): string {
  if (block.startsWith('<claims')) return block.replace(IN_PROSE, '$1');
  return NUMBERED_BLOCK.test(block) ? block.replace(NUMBERS, '$1$3|') : block;
}

/** A tool's result, as one of the texts in which lines of the head are seen. */
export function listingOf({ tool, input }: { tool: string; input: unknown }, text: string): string {
  const { path = '', base } = input as { path?: string; base?: boolean };
  if (base || !NUMBERED_TOOLS.includes(tool)) return '';
  return tool === 'read' ? `=== ${path}\n${text}` : text;
}

/** One for each citation of the answer, in order; null where the session saw no line of that file. */
export function sightingsOf(answer: unknown, texts: string[]): (Sighting | null)[] {
  const sightings: (Sighting | null)[] = [];
  let rows: Row[] | undefined;
  mapCitations(answer, (citation) => {
    rows ??= texts.flatMap(rowsOf);
    sightings.push(nearest(rows, citation));
    return citation.line;
  });
  return sightings;
}

/** The answer as it would read today. `texts` are today's, with a gap for each that is known to be as it was. */
export function renumber(
  answer: unknown,
  sightings: (Sighting | null)[],
  texts: (string | undefined)[],
): { answer: unknown; sightings: (Sighting | null)[] } {
  const rows = new Map<number, string[] | undefined>();
  const moved = sightings.map((sighting): Sighting | null => {
    if (!sighting) return null;
    const [text, row, number] = sighting;
    if (!rows.has(text)) rows.set(text, texts[text]?.split('\n'));
    const [, , inListing, , inMatch] = NUMBER.exec(rows.get(text)?.[row] ?? '') ?? [];
    return [text, row, Number(inListing ?? inMatch ?? number)];
  });
  const shifts = moved.map((sighting, at) => (sighting?.[2] ?? 0) - (sightings[at]?.[2] ?? 0));
  let next = 0;
  return { answer: mapCitations(answer, ({ line }) => Math.max(1, line + (shifts[next++] ?? 0))), sightings: moved };
}

interface Citation {
  file: string;
  line: number;
  quote: string;
}

interface Row {
  /** Its file's path, which may be followed by facts in brackets. */
  heading: string;
  sighting: Sighting;
  code: string;
  removed: boolean;
}

function rowsOf(text: string, index: number): Row[] {
  let heading = '';
  return text.split('\n').flatMap((row, at): Row | [] => {
    if (row.startsWith('=== ')) heading = row.slice(4);
    const [prefix, sign, inListing, path, inMatch] = NUMBER.exec(row) ?? [];
    if (prefix === undefined) return [];
    const sighting: Sighting = [index, at, Number(inListing ?? inMatch)];
    return { heading: path ?? heading, sighting, code: row.slice(prefix.length), removed: sign === '-' };
  });
}

/** A patch can have one number twice, for a removed line and for a present one. The quote tells which is meant. */
function nearest(rows: Row[], { file, line, quote }: Citation): Sighting | null {
  const name = `${file.trim().replace(/^\.?\//, '')} (`;
  const exact = rows.filter(({ heading }) => `${heading} (`.startsWith(name));
  const inFile = exact.length > 0 ? exact : rows.filter(({ heading }) => `${heading} (`.includes(`/${name}`));
  const opening = quote.trim().split('\n')[0]?.trim();
  const doubt = ({ sighting, code, removed }: Row): number =>
    Math.abs(sighting[2] - line) + (opening && code.includes(opening) ? 0 : removed ? 2.75 : 2.5);
  return (
    inFile.reduce<Row | undefined>((best, row) => (best && doubt(best) <= doubt(row) ? best : row), undefined)
      ?.sighting ?? null
  );
}

/** A copy with another line for each `{file, line}`, and for each `file:line` in its prose. */
function mapCitations(value: unknown, move: (citation: Citation) => number): unknown {
  if (typeof value === 'string') {
    return value.replace(IN_PROSE, (all, file: string, first: string, last?: string) => {
      const shift = move({ file, line: Number(first), quote: '' }) - Number(first);
      if (shift === 0 || Number(first) === 0) return all;
      return `${file}:${Number(first) + shift}${last ? `-${Number(last) + shift}` : ''}`;
    });
  }
  if (Array.isArray(value)) return value.map((item) => mapCitations(item, move));
  if (value === null || typeof value !== 'object') return value;
  const { file, line, code_snippet: quote = '' } = value as { file?: string; line?: number; code_snippet?: string };
  const fields = Object.entries(value).map(([key, item]) => {
    if (key === 'line' && file && line && line > 0) return [key, move({ file, line, quote })];
    return [key, CODE_FIELDS.includes(key) ? item : mapCitations(item, move)];
  });
  return Object.fromEntries(fields);
}
