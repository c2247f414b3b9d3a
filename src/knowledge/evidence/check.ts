import type { Tree } from '../../git/tree.ts';
import type { Citation } from './citations.ts';
import { Places, type Whereabouts } from './places.ts';
import { filesNaming, nameLookup, nameOf } from './symbols.ts';

/** Why a citation no longer holds as written. */
export type Drift =
  | { kind: 'moved'; to: string }
  /** `sinceCited`: the cited commit is in this history, and the deletion came after it. */
  | { kind: 'deleted'; time: number; sinceCited: boolean }
  | { kind: 'symbol-gone' }
  /** It left its file, and several others have the name. */
  | { kind: 'symbol-elsewhere' }
  /** Nothing shows that this history ever had it. */
  | { kind: 'unseen' };

export interface Drifted<C extends Citation = Citation> {
  citation: C;
  drift: Drift;
}

/** The citations that do not hold, in their order. At most eight git processes, however many there are. */
export async function checkCitations<C extends Citation>(tree: Tree, citations: C[]): Promise<Drifted<C>[]> {
  if (citations.length === 0) return [];
  const places = await Places.of(tree);
  const cited = citations.map((citation) => ({ citation, path: citation.path, name: nameOf(citation.symbol) }));
  const doubtful = await notHolding(tree, cited, ({ path }) => (places.has(path) ? path : undefined));
  const traced = await Promise.all(
    doubtful.map(async (one) => ({ ...one, ...(await places.trace(one.path, one.citation.commit)) })),
  );
  const lost = new Set(await notHolding(tree, traced, ({ now, path }) => (now === path ? undefined : now)));
  const holders = await filesNaming(
    tree,
    [...lost].flatMap(({ name }) => name ?? []),
  );
  return traced.map((one) => {
    const { citation, name, now } = one;
    if (now !== undefined && !lost.has(one)) return { citation, drift: { kind: 'moved', to: now } };
    return {
      citation,
      drift: driftOf(citation, one, name === undefined ? [] : holders && [...(holders.get(name) ?? [])]),
    };
  });
}

/** Those that have no place, or whose name is not there. */
async function notHolding<T extends { name: string | undefined }>(
  tree: Tree,
  all: T[],
  placeOf: (one: T) => string | undefined,
): Promise<T[]> {
  const holds = await nameLookup(
    tree,
    all.flatMap((one) => (one.name === undefined ? [] : (placeOf(one) ?? []))),
  );
  return all.filter((one) => {
    const place = placeOf(one);
    return place === undefined || (one.name !== undefined && !holds(place, one.name));
  });
}

/** `holders` are the files that have the symbol's name; undefined when they are not known. */
function driftOf({ commit }: Citation, { now, removal, age }: Whereabouts, holders: string[] | undefined): Drift {
  if (now === undefined && !removal) return { kind: 'unseen' };
  // That many files have a name says only that it is common. It does not undo a deletion.
  if (!holders || (holders.length > 1 && now !== undefined)) return { kind: 'symbol-elsewhere' };
  if (holders.length === 1 && holders[0] !== undefined) return { kind: 'moved', to: holders[0] };
  if (now === undefined && removal) {
    // Renamed to a name that is not there: history does not tell the rest, as when a merge dropped the file.
    if (removal.renamedTo !== undefined) return { kind: 'unseen' };
    return { kind: 'deleted', time: removal.time, sinceCited: age !== undefined && removal.age < age };
  }
  return { kind: commit !== undefined && age === undefined ? 'unseen' : 'symbol-gone' };
}
