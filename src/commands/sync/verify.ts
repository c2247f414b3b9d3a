import { byteOrder } from '../../core/files.ts';
import { mentionedPaths } from '../../knowledge/evidence/mentions.ts';
import type { Warn } from '../../knowledge/page.ts';
import type { CitedPaths } from '../../pipeline/cited-paths.ts';
import type { PageFacts } from './evidence.ts';
import type { WikiPage } from './pages.ts';
import type { SyncEntry } from './schema.ts';
import type { Flag } from './session.ts';

/** The model's flags that hold up: each names a real page, and every redundant page has one that stays. */
export function verifyFlags(
  flags: Flag[],
  pages: WikiPage[],
  codePaths: CitedPaths,
  warn: Warn,
  facts?: Map<string, PageFacts>,
): SyncEntry[] {
  const kinds = new Map(pages.map(({ path, kind }) => [path, kind]));
  const entries = new Map<string, SyncEntry>();
  const successors = new Map<string, string>();
  const ignore = (path: string, why: string): void => warn(`${path} was flagged, but ${why}.`);
  // Stale pages come first, so that none of them is taken for a page that stays.
  for (const flag of flags.toSorted((a, b) => Number(isStale(b)) - Number(isStale(a)))) {
    const { path, classification, reason, confidence, superseded_by } = flag;
    const kind = kinds.get(path);
    if (!kind) ignore(path, 'the wiki has no such pattern or memory page');
    if (!kind || entries.has(path)) continue;
    const entry = { path, kind, classification, reason, confidence };
    const survivor = survivorOf(superseded_by, successors);
    if (isStale(flag)) entries.set(path, checkedAgainstCode(entry, flag.missing_files, codePaths, facts?.get(path)));
    else if (!kinds.has(survivor)) ignore(path, `the wiki has no page "${superseded_by}" to replace it`);
    else if (survivor === path || entries.has(survivor)) ignore(path, 'no page that replaces it would be left');
    else {
      entries.set(path, entry);
      successors.set(path, survivor);
    }
  }
  return [...entries.values()]
    .map((entry) =>
      successors.has(entry.path) ? { ...entry, superseded_by: survivorOf(entry.path, successors) } : entry,
    )
    .sort((a, b) => byteOrder(a.path, b.path));
}

function isStale({ classification }: Flag): boolean {
  return classification === 'stale';
}

/** The end of a chain of replacements. It shortens the chain, so that long ones stay cheap. */
function survivorOf(path: string, successors: Map<string, string>): string {
  const chain: string[] = [];
  let end = path;
  for (let next = successors.get(end); next !== undefined; next = successors.get(end)) {
    chain.push(end);
    end = next;
  }
  for (const link of chain) successors.set(link, end);
  return end;
}

function checkedAgainstCode(entry: SyncEntry, missing: string[], codePaths: CitedPaths, facts?: PageFacts): SyncEntry {
  const doubt = doubtAbout(missing, codePaths, facts);
  return doubt ? { ...entry, confidence: 'uncertain', reason: `${entry.reason} (However, ${doubt}.)` } : entry;
}

function doubtAbout(missing: string[], codePaths: CitedPaths, facts: PageFacts | undefined): string | undefined {
  const present = missing.find((path) => codePaths.exists(path));
  if (present !== undefined) return `${present} does exist`;
  const named = new Set(missing.flatMap((path) => [path, ...mentionedPaths(`\`${path.replaceAll('`', '')}\``)]));
  const moved = facts?.found.find(({ path, moved_to }) => moved_to && named.has(path));
  if (moved) return `${moved.path} has only moved, to ${moved.moved_to}`;
  return facts?.mayBeAhead ? 'the code that it cites may be on a branch that is not merged' : undefined;
}
