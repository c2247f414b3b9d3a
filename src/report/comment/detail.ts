import { plural } from '../../core/text.ts';
import { shrinking } from './fit.ts';

/** How much of a review its summary comment holds. Every count keeps the most important. */
export interface Detail {
  /** The data block's `findings`. */
  data: 'whole' | 'brief' | 'none';
  /** The model's summary, the coverage map, notices and file lists. */
  background: boolean;
  explained: number;
  listed: number;
  /** Whether the state keeps each finding's description at its usual length. */
  descriptions: boolean;
  tracked: number;
}

export interface Totals {
  shown: number;
  tracked: number;
}

// More than these never fit, so trying would only take time.
const MOST_EXPLAINED = 200;
const MOST_LISTED = 500;

/** From everything to almost nothing. What the next run needs, the state, goes last. */
export function* detailLevels({ shown, tracked }: Totals): Generator<Detail> {
  let detail: Detail = {
    data: 'whole',
    background: true,
    explained: Math.min(shown, MOST_EXPLAINED),
    listed: Math.min(shown, MOST_LISTED),
    descriptions: true,
    tracked: Math.min(tracked, MOST_LISTED),
  };
  const less = (change: Partial<Detail>): Detail => {
    detail = { ...detail, ...change };
    return detail;
  };
  yield detail;
  yield less({ data: 'brief' });
  for (const explained of shrinking(detail.explained, 10)) yield less({ explained });
  yield less({ background: false });
  yield less({ descriptions: false });
  yield less({ data: 'none' });
  for (const explained of shrinking(detail.explained, 0)) yield less({ explained });
  for (const listed of shrinking(detail.listed, 20)) yield less({ listed });
  for (const kept of shrinking(detail.tracked, 20)) yield less({ tracked: kept });
  for (const count of shrinking(20, 0)) {
    yield less({ listed: Math.min(count, shown), tracked: Math.min(count, tracked) });
  }
}

export function omissionsOf(detail: Detail, totals: Totals): string[] {
  const { data, background, explained, listed, descriptions } = detail;
  return [
    listed > explained && `the details of ${plural(listed - explained, 'finding')}`,
    totals.shown > listed && `${plural(totals.shown - listed, 'finding')} altogether`,
    !background && 'the summary, notices and file lists',
    data === 'brief' && "the findings' texts in the data block",
    data === 'none' && 'the findings in the data block',
    !descriptions && 'part of the stored descriptions',
  ].filter((omission) => omission !== false);
}
