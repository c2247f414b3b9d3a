/** Lines, counted from 1, both ends included. */
export interface Span {
  line: number;
  lineEnd: number;
}

const ELLIPSIS_LINE = /^\s*(?:\/\/|#)?\s*(?:\.\.\.|…)\s*$/;
const GUTTER = /^\s*[+-]?\d+\|/;
/** How far apart the pieces of a quote with an ellipsis may lie. */
const MAX_GAP_CHARACTERS = 5000;
const MAX_MATCHES = 10_000;

export function withoutSpace(text: string): string {
  return text.replace(/\s+/g, '');
}

/** Text that quotes can be found in, however they are indented or wrapped. */
export class QuotableText {
  readonly #compact: string;
  /** For each line, where it ends in the compact text. */
  readonly #ends: number[] = [];

  constructor(readonly lines: string[]) {
    const compacted = lines.map(withoutSpace);
    let end = 0;
    for (const line of compacted) {
      end += line.length;
      this.#ends.push(end);
    }
    this.#compact = compacted.join('');
  }

  /** Every place that holds the quote, under the most literal reading that matches at all. */
  find(quote: string): Span[] {
    for (const pieces of readingsOf(quote)) {
      const spans = this.#findPieces(pieces);
      if (spans.length > 0) return spans;
    }
    return [];
  }

  #findPieces([first, ...rest]: string[]): Span[] {
    const spans: Span[] = [];
    if (!first) return spans;
    let start = this.#compact.indexOf(first);
    for (let seen = 0; start >= 0 && seen < MAX_MATCHES; seen++) {
      const end = this.#endOf(rest, start + first.length);
      if (end !== undefined) spans.push({ line: this.#lineAt(start), lineEnd: this.#lineAt(end - 1) });
      start = this.#compact.indexOf(first, start + 1);
    }
    return spans;
  }

  #endOf(pieces: string[], from: number): number | undefined {
    let end = from;
    for (const piece of pieces) {
      const offset = this.#compact.slice(end, end + MAX_GAP_CHARACTERS + piece.length).indexOf(piece);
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
  return [[withoutSpace(quote)], ...spellings.map(splitAtEllipses)];
}

function splitAtEllipses(lines: string[]): string[] {
  const marked = lines.map((line) => (ELLIPSIS_LINE.test(line) ? '\n' : withoutSpace(line)));
  return marked.join('').split('\n').filter(Boolean);
}
