import { code } from '../../../report/markdown-text.ts';
import { entriesOf, type FeaturePage, lastChanged } from './feature-page.ts';
import type { LedgerEntry } from './ledger.ts';

const STALE_AFTER_DAYS = 90;
const DAY_MS = 86_400_000;
/** A path in a code span, with or without a line or a symbol after it. */
const CITED_PATH = /`(?:\.\/)?([^`\s:#]+)(?:[:#][^`\s]*)?`/g;

/** Gives the reasons, in Markdown, why a page may be out of date on `date`. `ledger` is in merge order. */
export function stalenessOn(date: string, ledger: LedgerEntry[]): (page: FeaturePage) => string[] {
  const removals = new Map<string, LedgerEntry>();
  for (const entry of ledger.filter(({ merged_at }) => merged_at.slice(0, 10) <= date)) {
    for (const path of entry.removed) removals.set(fileKey(entry.pull, path), entry);
    for (const path of entry.added) removals.delete(fileKey(entry.pull, path));
  }
  return (page) => {
    const changed = lastChanged(page);
    const idle = changed !== undefined && Date.parse(date) - Date.parse(changed) >= STALE_AFTER_DAYS * DAY_MS;
    return [...removedFiles(page, removals), ...(idle ? [`has not changed since ${changed}`] : [])];
  };
}

function removedFiles(page: FeaturePage, removals: Map<string, LedgerEntry>): string[] {
  const entries = entriesOf(page);
  const pulls = new Set(entries.flatMap(({ pull }) => pull ?? []));
  const [created = ''] = entries.map(({ date }) => date).sort();
  const text = [page.overview, page.howItWorks, ...page.otherSections].join('\n');
  const paths = new Set([...text.matchAll(CITED_PATH)].map(([, path = '']) => path));
  const repos = new Set([...pulls].map(repoOf));
  return [...paths].flatMap((path) => {
    const removal = [...repos].map((repo) => removals.get(fileKey(repo, path))).find(Boolean);
    // A page that was rewritten for the removal, or created after it, names the old file on purpose.
    if (!removal || pulls.has(removal.pull) || removal.merged_at.slice(0, 10) < created) return [];
    return [`cites ${code(path)}, which ${removal.pull} removed`];
  });
}

function repoOf(pull: string): string {
  return pull.replace(/#.*/, '').toLowerCase();
}

function fileKey(pullOrRepo: string, path: string): string {
  return `${repoOf(pullOrRepo)}:${path}`;
}
