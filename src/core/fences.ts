// Markdown's code fences, by CommonMark's rules. Unlike a whole parser, it keeps each line's bytes and loads at once.

export interface Fence {
  /** Index of its opening line. */
  start: number;
  /** Index of its closing line, or the number of lines if it has none. */
  close: number;
  indent: number;
  ticks: string;
  /** What follows the opening ticks. */
  info: string;
}

/** The fence that opens on this line. Inside a list, one may be indented further than CommonMark's three spaces. */
export function fenceAt(lines: string[], start: number, maxIndent = Infinity): Fence | undefined {
  const opening = delimiterOf(lines[start], maxIndent);
  if (!opening || (opening.ticks.startsWith('`') && opening.info.includes('`'))) return undefined;
  let close = start + 1;
  for (; close < lines.length; close++) {
    const closing = delimiterOf(lines[close], maxIndent);
    if (closing?.ticks.startsWith(opening.ticks) && !closing.info) break;
  }
  return { start, close, ...opening };
}

export function* fencesOf(lines: string[], maxIndent = Infinity): Generator<Fence> {
  for (let index = 0; index < lines.length; index++) {
    const fence = fenceAt(lines, index, maxIndent);
    if (!fence) continue;
    yield fence;
    index = fence.close;
  }
}

function delimiterOf(
  line: string | undefined,
  maxIndent: number,
): Pick<Fence, 'indent' | 'ticks' | 'info'> | undefined {
  const [start = '', blanks = '', ticks] = /^([ \t]*)(`{3,}|~{3,})/.exec(line ?? '') ?? [];
  if (!line || !ticks || blanks.replaceAll('\t', '    ').length > maxIndent) return undefined;
  return { indent: blanks.length, ticks, info: line.slice(start.length).trim() };
}
