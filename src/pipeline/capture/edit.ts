// Edits to one part of a page that leave every other line as it is.
import { oneLine } from '../../core/text.ts';
import { type Block, blocksOf, fieldKey, fieldOf, headingOf } from '../../knowledge/markdown.ts';
import { isRule } from '../../knowledge/patterns/pattern.ts';
import { paragraphs, prose } from '../../report/markdown-text.ts';

interface Piece extends Block {
  /** With its delimiters. */
  source: string;
}

function piecesOf(text: string): Piece[] {
  const lines = text.split('\n');
  return [...blocksOf(lines)].map((block) => ({ ...block, source: lines.slice(block.start, block.end).join('\n') }));
}

function join(pieces: Piece[]): string {
  return pieces.map(({ source }) => source).join('\n');
}

/** The index of the first piece from `from` on that matches, or else the number of pieces. */
function until(pieces: Piece[], from: number, matches: (piece: Piece) => unknown): number {
  const index = pieces.findIndex((piece, at) => at >= from && matches(piece));
  return index < 0 ? pieces.length : index;
}

/** Puts `text` in place of the pieces from `start` to `end`, with a blank line on each side. */
function withParagraph(pieces: Piece[], start: number, end: number, text: string): string {
  const after = join(pieces.slice(until(pieces, end, (piece) => !isBlank(piece))));
  return `${paragraphs(join(pieces.slice(0, start)).trimEnd(), text, after.trimEnd())}\n`;
}

function isBlank({ source }: Piece): boolean {
  return source.trim() === '';
}

function isTitle(piece: Piece): boolean {
  return headingOf(piece)?.level === 1;
}

function isMetadata(piece: Piece): boolean {
  return piece.kind === 'front-matter' || piece.kind === 'comment' || isBlank(piece);
}

function keyOf({ kind, text }: Piece): string | undefined {
  return kind === 'line' ? fieldOf(text)?.key : undefined;
}

function isHeaderLine(piece: Piece): boolean {
  return piece.kind === 'line' && fieldOf(piece.text)?.bold === true;
}

/** Adds the marker unless the page has one. Front matter stays first, where other tools look for it. */
export function withMarker(page: string, marker: string): string {
  const pieces = piecesOf(page);
  const isMarker = ({ kind, text }: Piece): boolean =>
    kind === 'comment' && /^\s*<!--\s*planwerk-agent: captured from /.test(text);
  if (pieces.some(isMarker)) return page;
  const at = pieces.findIndex(({ kind }) => kind === 'front-matter') + 1;
  return withParagraph(pieces, at, at, marker);
}

/** Adds a `# title` to a page that has none. */
export function withTitle(page: string, title: string): string {
  const pieces = piecesOf(page);
  const at = until(pieces, 0, (piece) => !isMetadata(piece));
  return pieces.some(isTitle) ? page : withParagraph(pieces, at, at, `# ${title}`);
}

/** Sets a `**Label**: value` line before the first section. `value` is Markdown already. */
export function withField(page: string, label: string, value: string): string {
  const pieces = piecesOf(page);
  const line = `**${label}**: ${value}`;
  const header = pieces.slice(
    0,
    until(pieces, 0, (piece) => headingOf(piece)?.level === 2),
  );
  const replace = (start: number, end: number): string =>
    [...pieces.slice(0, start), { source: line }, ...pieces.slice(end)].map(({ source }) => source).join('\n');
  const own = header.findLastIndex((piece) => keyOf(piece) === fieldKey(label));
  if (own >= 0) return replace(own, endOfField(header, own));
  const at = until(header, header.findIndex(isTitle) + 1, (piece) => !isMetadata(piece));
  const next = header[at];
  return next && isHeaderLine(next) ? replace(at, at) : withParagraph(pieces, at, at, line);
}

/** Adds a header line below those that follow the title. */
export function withLastField(page: string, line: string): string {
  const pieces = piecesOf(page);
  const start = until(pieces, pieces.findIndex(isTitle) + 1, (piece) => !isMetadata(piece));
  let end = start;
  while (pieces[end] && isHeaderLine(pieces[end] as Piece)) end = endOfField(pieces, end);
  if (end === start) return withParagraph(pieces, start, start, line);
  return [join(pieces.slice(0, end)), line, join(pieces.slice(end))].join('\n');
}

/** A hint may be wrapped, and any value may follow on the next lines. */
function endOfField(header: Piece[], start: number): number {
  const { key, value } = fieldOf(header[start]?.text ?? '') ?? {};
  if (key !== 'detectionhint' && value !== '' && !value?.endsWith(',')) return start + 1;
  const startsOther = (piece: Piece): unknown =>
    isHeaderLine(piece) || /^(reviewarea|severity|category|applies|sources)/.test(keyOf(piece) ?? '');
  return until(
    header,
    start + 1,
    (piece) => piece.kind !== 'line' || isBlank(piece) || headingOf(piece) || startsOther(piece),
  );
}

/** Sets the text under a `## heading`, which is added at the end if the page lacks it. */
export function withSection(page: string, heading: string, text: string): string {
  const pieces = piecesOf(page);
  const at = pieces.findIndex(
    (piece) => headingOf(piece)?.title.replace(/:$/, '').toLowerCase() === heading.toLowerCase(),
  );
  const found = pieces[at];
  if (!found) return withParagraph(pieces, pieces.length, pieces.length, `## ${heading}\n\n${pageProse(text)}`);
  const level = Math.max(2, headingOf(found)?.level ?? 2);
  const end = until(pieces, at + 1, (piece) => (headingOf(piece)?.level ?? Infinity) <= level);
  return withText(pieces, at + 1, end, text);
}

/** Sets all that follows the title and the header lines. */
export function withBody(page: string, text: string): string {
  const pieces = piecesOf(page);
  const title = pieces.find(isTitle);
  const start = until(pieces, 0, (piece) => !isMetadata(piece) && piece !== title && !isHeaderLine(piece));
  const header = new Set(pieces.slice(0, start).flatMap((piece) => (isBlank(piece) ? [] : [piece.source])));
  return withText(pieces, start, pieces.length, join(piecesOf(text).filter(({ source }) => !header.has(source))));
}

/**
 * What the model repeats of the old text stays as it was written, links and escapes included. Only what is new gets
 * escaped. Rules, comments, the summary and evidence stay whether it repeats them or not.
 */
function withText(pieces: Piece[], start: number, end: number, text: string): string {
  const old = pieces.slice(start, end);
  const known = new Set(old.map(({ source }) => source.trimEnd()));
  const proposed = piecesOf(text.trim());
  const written: string[] = [];
  for (let at = 0; at < proposed.length; ) {
    const next = until(proposed, at, (piece) => isBlank(piece) || known.has(piece.source.trimEnd()));
    written.push(next === at ? join(proposed.slice(at, at + 1)) : pageProse(join(proposed.slice(at, next))));
    at = Math.max(next, at + 1);
  }
  const isKept = (piece: Piece): boolean =>
    isRule(piece) || piece.kind === 'comment' || /^(summary|evidence)$/.test(keyOf(piece) ?? '');
  const repeated = new Set(written.map((source) => source.trimEnd()));
  const left = new Set(old.filter((piece) => isKept(piece) && !repeated.has(piece.source.trimEnd())));
  const revised = written.join('\n');
  if (oneLine(revised) === oneLine(join(old.filter((piece) => !left.has(piece))))) return join(pieces);
  return withParagraph(pieces, start, end, paragraphs(revised, ...[...left].map(({ source }) => source)));
}

/** A model's prose for a page. A rule block or an evidence line in it has passed no check, so it becomes plain text. */
export function pageProse(text: string): string {
  return prose(text)
    .replace(/^(`{3,})planwerk-rule$/gim, '$1yaml')
    .replace(/^(\*\*|__)Evidence(\1:|:\1)/gim, 'See');
}
