import { UserError } from '../../../core/errors.ts';
import { paragraphs } from '../../../core/template.ts';
import { isDate, plural } from '../../../core/text.ts';
import { inline } from '../../../report/markdown-text.ts';
import { type ChangelogEntry, entriesOf, type FeaturePage, readFeaturePages } from './feature-page.ts';
import { linkTo, renderIndex } from './index-page.ts';
import { type LedgerEntry, readLedger } from './ledger.ts';
import { dateOf } from './page-id.ts';
import { stalenessOn } from './stale.ts';
import type { Store } from './store.ts';

const MARKER = /<!-- planwerk-agent:feature-digest v1 until=(\S+) -->/;

export interface WrittenPage {
  id: string;
  note: string;
}

/** Writes a day's digest and rebuilds the index. It needs no model: the changelogs already say what happened. */
export function writeDailyDigest(store: Store, day: string | undefined, now: () => Date): Promise<WrittenPage[]> {
  const date = day ?? dateOf(now());
  if (!isDate(date)) throw new UserError(`--date must be a day written yyyy-mm-dd, not "${date}".`);
  if (date > dateOf(now())) throw new UserError(`${date} has not begun in UTC, so it has no digest yet.`);
  return store.turn(async (writes) => {
    const id = `digests/${date}`;
    const [features, ledger, previous] = await Promise.all([
      readFeaturePages(store),
      readLedger(store),
      previousDigest(store, id),
    ]);
    const until = [now().toISOString(), endOf(date)].sort()[0] ?? '';
    const ingested = ledger.filter(({ ingested_at }) => ingested_at > (previous?.until ?? '') && ingested_at <= until);
    const changes = changesOf(features, qualifiesOn(date, previous, ledger, ingested));
    const reasonsFor = stalenessOn(date, ledger);
    const stale = features.flatMap((page) => {
      const reasons = reasonsFor(page);
      return reasons.length > 0 ? [`- ${linkTo(page, '../')} ${reasons.join('; ')}`] : [];
    });
    const chores = ingested
      .filter(({ pages }) => pages.length === 0)
      .map(({ pull, title }) => `- ${pull}: ${inline(title)}`);
    const text = paragraphs(
      `<!-- planwerk-agent:feature-digest v1 until=${until} -->`,
      `# Digest for ${date}`,
      until === endOf(date)
        ? ''
        : `This covers the time up to ${until.slice(11, 16)} UTC. Later changes are in the next digest.`,
      paragraphs(...changes) ||
        (until === endOf(date) ? 'A quiet day: no feature changed.' : 'A quiet day so far: no feature has changed.'),
      section('Chores', chores),
      section('Possibly stale', stale),
    );
    writes.set(`${id}.md`, `${text}\n`);
    writes.set('index.md', renderIndex(features, [...new Set([...store.list('digests'), id])]));
    const changed = changes.length > 0 ? `${plural(changes.length, 'feature')} changed` : 'a quiet day';
    return [
      { id, note: `${changed}, ${plural(stale.length, 'page')} possibly stale` },
      { id: 'index', note: plural(features.length, 'feature') },
    ];
  });
}

interface PreviousDigest {
  date: string;
  /** The moment up to which it reports. */
  until: string;
  lines: Set<string>;
}

async function previousDigest(store: Store, id: string): Promise<PreviousDigest | undefined> {
  const previous = store.list('digests').findLast((other) => other < id);
  if (!previous) return undefined;
  const date = previous.replace('digests/', '');
  const text = (await store.page(previous)) ?? '';
  // One without our marker may have been written at any time that day, so nothing from that day is taken as reported.
  return { date, until: MARKER.exec(text)?.[1] ?? date, lines: new Set(text.split('\n')) };
}

function endOf(date: string): string {
  return `${date}T23:59:59.999Z`;
}

function qualifiesOn(
  date: string,
  previous: PreviousDigest | undefined,
  ledger: LedgerEntry[],
  ingested: LedgerEntry[],
): (entry: ChangelogEntry) => boolean {
  const pullsOf = (entries: LedgerEntry[]): Set<string | undefined> => new Set(entries.map(({ pull }) => pull));
  const [known, recent] = [pullsOf(ledger), pullsOf(ingested)];
  // An entry written by hand has only its date to tell when it came, and most come after that morning's digest.
  const isUnreported = (entry: ChangelogEntry): boolean =>
    previous !== undefined && entry.date >= previous.date && entry.date < date && !previous.lines.has(lineOf(entry));
  return (entry) => entry.date === date || (known.has(entry.pull) ? recent.has(entry.pull) : isUnreported(entry));
}

function changesOf(features: FeaturePage[], qualifies: (entry: ChangelogEntry) => boolean): string[] {
  return features.flatMap((page) => section(linkTo(page, '../'), entriesOf(page).filter(qualifies).map(lineOf)) || []);
}

function lineOf({ date, text }: ChangelogEntry): string {
  return `- ${date}: ${text}`;
}

function section(heading: string, lines: string[]): string {
  return lines.length > 0 ? `## ${heading}\n\n${lines.join('\n')}` : '';
}
