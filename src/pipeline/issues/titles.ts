import { Cache } from '../../cache/cache.ts';
import { keyOf } from '../../core/hash.ts';
import { type RepoRef, repoName } from '../../core/references.ts';
import { ISSUES_PER_PAGE, listUpdatedItems } from '../../github/issues.ts';
import type { CacheOptions } from '../result-cache.ts';
import type { Services } from '../services.ts';

const VERSION = 2;
/** A deleted or transferred issue is no update, so only a full listing notices it. */
const FULL_LISTING_EVERY_MS = 24 * 3_600_000;
/** GitHub may list an update a little after its time stamp. */
const OVERLAP_MS = 60_000;

interface Listing {
  /** When the last full listing was made, by our clock. */
  listedAt: number;
  /** The latest update that it holds, by GitHub's clock. */
  updatedAt: string;
  titles: [number: number, issue: TitledIssue][];
}

interface TitledIssue {
  title: string;
  open: boolean;
}

/** The titles of open and closed issues, by number. Of a long list, only what changed since the last run is fetched. */
export async function issueTitles(
  services: Services,
  repo: RepoRef,
  { noCache, cacheMaxAge }: CacheOptions,
): Promise<Map<number, TitledIssue>> {
  const { directories, host, log } = services;
  const subject = repoName(repo);
  const policy = { read: true, write: true, maxAgeMs: 0 };
  // Among the sessions, so that clearing or pruning the cache removes a private repository's titles too.
  const cache = new Cache(directories.cache, policy, { command: 'issue-titles', subject }, log);
  const key = keyOf({ issueTitles: VERSION, server: host.serverUrl, repo: subject.toLowerCase() });
  const stored = await cache.get<Listing>('sessions', key);
  const maxAge = Math.min(FULL_LISTING_EVERY_MS, cacheMaxAge > 0 ? cacheMaxAge : Infinity);
  const earlier = stored && !noCache && Date.now() - stored.listedAt < maxAge ? stored : undefined;

  const since = earlier && new Date(Date.parse(earlier.updatedAt) - OVERLAP_MS);
  const items = await listUpdatedItems(await services.github(), repo, since);
  const titles = new Map(earlier?.titles);
  for (const { number, title, open, isPull } of items) if (!isPull) titles.set(number, { title, open });

  // What is updated during the listing is later than its first item, so the next run sees it.
  const updatedAt = items[0]?.updatedAt;
  const isWorthKeeping = stored !== undefined || items.length > ISSUES_PER_PAGE;
  if (updatedAt && updatedAt !== earlier?.updatedAt && isWorthKeeping) {
    const listedAt = earlier?.listedAt ?? Date.now();
    await cache.put<Listing>('sessions', key, { listedAt, updatedAt, titles: [...titles] });
  }
  return titles;
}
