/** Lines, counted from 1, both ends included. */
export interface Span {
  line: number;
  lineEnd: number;
}

const ELLIPSIS_LINE = /^\s*(?:\/\/|#)?\s*(?:\.\.\.|…)\s*$/;
export const GUTTER = /^\s*[+-]?\d+\|/;
/** How far apart the pieces of a quote with an ellipsis may lie. */
const MAX_GAP_CHARACTERS = 10_000;
const MAX_MATCHES = 10_000;

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const LETTERS = String.raw`[[\p{L}\p{N}\p{M}_]--[${UNSPACED}]]+`;
/** `1.5` and `5,000` are one word each. In a script without spaces, each letter is one. */
const TOKEN = new RegExp(String.raw`${LETTERS}(?:(?<=\d)(?:\.(?=\d)|,(?=\d{3}(?!\d)))${LETTERS})*|\S`, 'gv');
const WORD = /[\p{L}\p{N}]/u;

/** Words that any code or sentence has, so that quoting them shows nothing. */
const COMMON_WORDS = new Set(
  `a an and are as async await be bool boolean break case catch class const continue def default do elif else end enum err
  error except export extends false final finally fn for from func function if import in int interface is it let new nil
  none not null of or package pass private protected pub public raise return self static string struct switch that the
  then this throw to true try type undefined use var void while with yield`.split(/\s+/),
);
const MAX_PLACES_OF_EVIDENCE = 3;

const MIN_NEAR_CHARACTERS = 8;
const MAX_NEAR_CHARACTERS = 2000;
const MAX_NEAR_WINDOW = 20_000;
/** A quote is nearly right with one wrong character in this many. */
const CHARACTERS_PER_SLIP = 8;

export function withoutSpace(text: string): string {
  return text.replace(/\s+/g, '');
}

/** Text that quotes can be found in, as whole words and numbers, however they are indented or wrapped. */
export class QuotableText {
  readonly #spaced: string;
  /** For each line, where it ends in the spaced text. */
  readonly #ends: number[] = [];

  constructor(readonly lines: string[]) {
    const spacedLines = lines.map(spaced);
    let end = 0;
    for (const line of spacedLines) {
      end += line.length;
      this.#ends.push(end);
    }
    this.#spaced = `${spacedLines.join('')} `;
  }

  /** Every place that holds the quote, under the most literal reading that matches at all. */
  find(quote: string): Span[] {
    return this.#read(quote).spans;
  }

  /** Like `find`, for a quote that is to settle something: it must name something, and point to few places. */
  findEvidence(quote: string): Span[] {
    const { pieces, spans } = this.#read(quote);
    if (spans.length > MAX_PLACES_OF_EVIDENCE) return [];
    const names = Math.max(0, ...pieces.map((piece) => piece.split(' ').filter(isName).length));
    const isWhole = ({ line, lineEnd }: Span): boolean =>
      this.#spaced.slice(this.#ends[line - 2] ?? 0, this.#ends[lineEnd - 1]) === pieces[0];
    return spans.filter((span) => names >= (isWhole(span) ? 1 : 2));
  }

  /** The place at this line that differs from the quote in a few characters at most. */
  findNear(quote: string, line: number): Span | undefined {
    const height = quote.split('\n').length;
    const first = Math.max(1, line - height + 1);
    const window = this.lines.slice(first - 1, line + height).map(withoutSpace);
    const text = window.join('');
    if (text.length > MAX_NEAR_WINDOW) return undefined;
    const lineAt = window.flatMap(({ length }, index) => Array<number>(length).fill(first + index));
    const readings = new Set(readingsOf(quote).map((pieces) => withoutSpace(pieces.join(''))));
    let best: (Span & { slips: number }) | undefined;
    for (const reading of readings) {
      if (reading.length < MIN_NEAR_CHARACTERS || reading.length > MAX_NEAR_CHARACTERS) continue;
      for (const { start, end, slips } of closestStretches(reading, text)) {
        const span = { line: lineAt[start] ?? 0, lineEnd: lineAt[end - 1] ?? 0, slips };
        const fits = slips <= reading.length / CHARACTERS_PER_SLIP && span.line <= line && line <= span.lineEnd;
        if (fits && slips < (best?.slips ?? Infinity)) best = span;
      }
    }
    return best && { line: best.line, lineEnd: best.lineEnd };
  }

  #read(quote: string): { pieces: string[]; spans: Span[] } {
    for (const pieces of readingsOf(quote)) {
      const spans = this.#findPieces(pieces);
      if (spans.length > 0) return { pieces, spans };
    }
    return { pieces: [], spans: [] };
  }

  #findPieces([first, ...rest]: string[]): Span[] {
    const spans: Span[] = [];
    if (!first) return spans;
    let start = this.#spaced.indexOf(`${first} `);
    for (let seen = 0; start >= 0 && seen < MAX_MATCHES; seen++) {
      const end = this.#endOf(rest, start + first.length);
      if (end !== undefined) spans.push({ line: this.#lineAt(start), lineEnd: this.#lineAt(end - 1) });
      start = this.#spaced.indexOf(`${first} `, start + 1);
    }
    return spans;
  }

  #endOf(pieces: string[], from: number): number | undefined {
    let end = from;
    for (const piece of pieces) {
      const offset = this.#spaced.slice(end, end + MAX_GAP_CHARACTERS + piece.length).indexOf(`${piece} `);
      if (offset < 0) return undefined;
      end += offset + piece.length;
    }
    return end;
  }

  #lineAt(offset: number): number {
    let low = 0;
    for (let high = this.#ends.length - 1; low < high; ) {
      const middle = (low + high) >> 1;
      if ((this.#ends[middle] ?? 0) > offset) high = middle;
      else low = middle + 1;
    }
    return low + 1;
  }
}

/** Whether a page has these words and numbers in a row, whatever Markdown and punctuation stand between them. */
export function pageSays(page: string, quote: string): boolean {
  return new QuotableText(page.split('\n').map(proseOf)).findEvidence(proseOf(quote)).length > 0;
}

function proseOf(markdown: string): string {
  const plain = markdown.replace(/&#?\w+;|[\\*`'’]/g, '').replaceAll('_', ' ');
  const signed = plain.replace(/(?<![\p{L}\p{N}-])-(?=\d)/gu, '−');
  return (signed.match(TOKEN) ?? []).filter((token) => token === '−' || WORD.test(token)).join(' ');
}

function isName(token: string): boolean {
  return WORD.test(token) && !COMMON_WORDS.has(token.toLowerCase());
}

/** One space before each word and each sign, so that a search cannot start or end inside a word. */
function spaced(text: string): string {
  const tokens = text.normalize().match(TOKEN);
  return tokens ? ` ${tokens.join(' ')}` : '';
}

/** Models sometimes copy the patch's gutter or signs, add a fence, or skip lines with an ellipsis. */
function readingsOf(quote: string): string[][] {
  const lines = quote.split('\n').filter((line) => !/^\s*```\w*\s*$/.test(line));
  const kept = lines.filter((line) => !/^\s*-\d+\|/.test(line));
  const spellings = [
    lines,
    lines.map((line) => line.replace(GUTTER, '')),
    kept.map((line) => line.replace(GUTTER, '')),
    lines.map((line) => line.replace(/^[+-]/, '')),
  ];
  return [[spaced(quote)], ...spellings.map(splitAtEllipses)];
}

function splitAtEllipses(lines: string[]): string[] {
  const marked = lines.map((line) => (ELLIPSIS_LINE.test(line) ? '\n' : spaced(line)));
  return marked.join('').split('\n').filter(Boolean);
}

/** For each end in the text, the stretch that the fewest edits turn into the quote (Sellers' algorithm). */
function* closestStretches(quote: string, text: string): Generator<{ start: number; end: number; slips: number }> {
  const costs = Array.from({ length: quote.length + 1 }, (_, row) => row);
  const starts = costs.map(() => 0);
  for (let end = 1; end <= text.length; end++) {
    let [diagonalCost, diagonalStart] = [0, end - 1];
    let [cost, start] = [0, end];
    for (let row = 1; row <= quote.length; row++) {
      const leftCost = costs[row] ?? 0;
      const leftStart = starts[row] ?? 0;
      const replaced = diagonalCost + Number(quote[row - 1] !== text[end - 1]);
      const least = Math.min(cost + 1, replaced, leftCost + 1);
      // A tie goes to the shorter stretch, which takes in no neighbouring line.
      if (least !== cost + 1) start = least === replaced ? diagonalStart : leftStart;
      cost = least;
      costs[row] = cost;
      starts[row] = start;
      diagonalCost = leftCost;
      diagonalStart = leftStart;
    }
    yield { start, end, slips: cost };
  }
}
