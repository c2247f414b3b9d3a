import type { ChangedFile } from '../../../core/change.ts';
import type { Position } from '../../../github/reviews.ts';
import type { Place } from './head-code.ts';

/** Where GitHub takes a comment on these lines: only if one hunk shows them all. */
export function positionOf(place: Place, file: ChangedFile | undefined): Position | undefined {
  const { line: first } = place;
  if (first === undefined || !file) return undefined;
  const last = place.line_end ?? first;
  const [side, number] = place.side === 'base' ? (['LEFT', 'baseLine'] as const) : (['RIGHT', 'headLine'] as const);
  const shown = file.hunks.some(({ lines }) =>
    [first, last].every((wanted) => lines.some((line) => line[number] === wanted)),
  );
  if (!shown) return undefined;
  return { path: file.path, line: last, side, ...(last > first && { start_line: first, start_side: side }) };
}
