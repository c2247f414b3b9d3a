// What can be said of a wiki's pages without a model.
import { posix } from 'node:path';
import { byteOrder, type FileSource } from '../../core/files.ts';
import { groupBy } from '../../core/group.ts';
import { truncate } from '../../core/text.ts';
import { lastWritten } from '../../git/renames.ts';
import { Tree } from '../../git/tree.ts';
import { checkCitations, type Drift, type Drifted } from '../../knowledge/evidence/check.ts';
import { type Citation, parseEvidence } from '../../knowledge/evidence/citations.ts';
import { describeDrift } from '../../knowledge/evidence/describe.ts';
import { mentionedPaths } from '../../knowledge/evidence/mentions.ts';
import type { Warn } from '../../knowledge/page.ts';
import type { WikiPage } from './pages.ts';
import type { SyncEntry, SyncEvidence } from './schema.ts';

type Reference = Citation & Pick<SyncEvidence, 'page' | 'source'>;

export interface PageFacts {
  /** The references that do not hold. */
  found: SyncEvidence[];
  /** Every entry of its Evidence line is a file or folder that this branch had and then deleted. */
  allDeleted: boolean;
  /** It cites code that may still be waiting on a branch. */
  mayBeAhead: boolean;
}

const STATES: Record<Drift['kind'], SyncEvidence['state']> = {
  moved: 'moved',
  deleted: 'gone',
  'symbol-gone': 'gone',
  'symbol-elsewhere': 'unconfirmed',
  unseen: 'unconfirmed',
};

/** By path, for the pages that have something to report. */
export async function gatherFacts(
  pages: WikiPage[],
  wiki: FileSource,
  code: Tree,
  warn: Warn,
): Promise<Map<string, PageFacts>> {
  const entryCounts = new Map<string, number>();
  const fileNames = new Set((await code.list('')).map(({ path }) => posix.basename(path)));
  const references = pages.flatMap(({ path: page, text }): Reference[] => {
    const { citations, malformed } = parseEvidence(text);
    for (const entry of malformed) {
      warn(`${page}: the evidence "${truncate(entry.text, 80)}" was not checked: ${entry.problem}.`);
    }
    entryCounts.set(page, citations.length + malformed.length);
    const cited = new Set(citations.map(({ path }) => path));
    // A bare file name may mean any file of that name.
    const mentioned = mentionedPaths(text).filter((path) => !cited.has(path) && !fileNames.has(path));
    return [
      ...citations.map((citation): Reference => ({ ...citation, page, source: 'evidence' })),
      ...mentioned.map((path): Reference => ({ path, page, source: 'text' })),
    ];
  });
  const drifted = (await checkCitations(code, references)).filter(
    ({ citation, drift }) => citation.source === 'evidence' || drift.kind !== 'unseen',
  );
  const written = wiki instanceof Tree && drifted.length > 0 ? await lastWritten(wiki) : undefined;
  const byPage = [...groupBy(drifted, ({ citation }) => citation.page)].sort(([a], [b]) => byteOrder(a, b));
  return new Map(byPage.map(([page, drifts]) => [page, factsOf(drifts, entryCounts.get(page), written?.get(page))]));
}

function factsOf(drifts: Drifted<Reference>[], entryCount: number | undefined, written = Infinity): PageFacts {
  const cited = drifts.filter(({ citation }) => citation.source === 'evidence').map(({ drift }) => drift);
  // After a squash merge the cited commit is unknown, but a deletion that is newer than the page tells as much.
  const deleted = cited.filter((drift) => drift.kind === 'deleted' && (drift.sinceCited || drift.time > written));
  return {
    found: drifts.map(evidenceOf),
    allDeleted: deleted.length > 0 && deleted.length === entryCount,
    mayBeAhead: cited.filter(({ kind }) => kind === 'unseen' || kind === 'deleted').length > deleted.length,
  };
}

function evidenceOf({ citation, drift }: Drifted<Reference>): SyncEvidence {
  const { page, source, path, symbol } = citation;
  const moved_to = drift.kind === 'moved' ? drift.to : undefined;
  return {
    page,
    source,
    path,
    symbol,
    state: STATES[drift.kind],
    moved_to,
    detail: describeDrift({ citation, drift }),
  };
}

/** Each page that refers to code that is gone. Only a memory page that has lost all its evidence may be pruned. */
export function staleByRules(pages: WikiPage[], facts: Map<string, PageFacts>): SyncEntry[] {
  const kinds = new Map(pages.map(({ path, kind }) => [path, kind]));
  return [...facts].flatMap(([path, { found, allDeleted }]): SyncEntry[] => {
    const gone = found.filter(({ state }) => state === 'gone');
    const kind = kinds.get(path);
    if (!kind || gone.length === 0) return [];
    // A pattern cites the defect that it forbids, so it outlives that code.
    const confidence = allDeleted && kind === 'memory' ? 'likely' : 'uncertain';
    return [{ path, kind, classification: 'stale', reason: gone.map(({ detail }) => detail).join(' '), confidence }];
  });
}
