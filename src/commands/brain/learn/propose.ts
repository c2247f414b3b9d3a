// Finds the page of each pattern that keeps being dismissed, and where its note would go.
import { posix } from 'node:path';
import type { FileSource } from '../../../core/files.ts';
import type { RepoRef } from '../../../core/references.ts';
import { catalogSource } from '../../../knowledge/catalog.ts';
import { nameKey, type Pattern, type Tier } from '../../../knowledge/patterns/pattern.ts';
import { loadKnowledge } from '../../../pipeline/context/load.ts';
import type { WikiOutcome } from '../../../pipeline/context/wiki.ts';
import type { Services } from '../../../pipeline/services.ts';
import { repositorySubject } from '../../../pipeline/subject/repository.ts';
import { type PageEdit, pageBytes, pageHash } from '../../../pipeline/write-back/edit.ts';
import { hasNote, renderNote, withNote } from './note.ts';
import type { Tally } from './tally.ts';

export interface NoteProposal {
  pattern: string;
  /** Null when neither the catalog, the wiki nor the repository has the pattern. */
  tier: Tier | null;
  /** `update` a wiki page, `override` a built-in pattern with a wiki copy, add it `by-hand`, or it is `noted` already. */
  action: 'update' | 'override' | 'by-hand' | 'noted';
  /** In the wiki, or for a repository's pattern in the repository. */
  path: string | null;
  note: string;
  edit?: PageEdit;
}

export async function proposeNotes(
  services: Services,
  repo: RepoRef,
  { wiki }: WikiOutcome,
  tallies: Tally[],
): Promise<NoteProposal[]> {
  const code = await (await repositorySubject(services, repo, { local: false, force: false })).open();
  const { allPatterns } = await loadKnowledge(
    { wiki, brain: undefined, sources: [], repoPatterns: true, builtInPatterns: true, maxPatterns: 0, notices: [] },
    { rules: code, changedPaths: [] },
    services.log,
  );
  const byName = new Map(allPatterns.map((pattern) => [nameKey(pattern.name), pattern]));
  const files: Partial<Record<Tier, FileSource>> = {
    'built-in': catalogSource(),
    wiki: await wiki?.files(),
    repository: code,
  };
  const proposals: NoteProposal[] = [];
  for (const tally of tallies) {
    const name = tally.pattern ?? '';
    const note = renderNote(tally, services.secrets.redact);
    const pattern = byName.get(nameKey(name));
    const page = pattern && (await pageOf(pattern, files[pattern.tier]));
    const place = pattern && page ? placeNote(pattern, page, tally, note) : { action: 'by-hand' as const, path: null };
    proposals.push({ pattern: name, tier: pattern?.tier ?? null, ...place, note });
  }
  return proposals;
}

async function pageOf({ path }: Pattern, files: FileSource | undefined): Promise<Uint8Array | undefined> {
  return files && (await pageBytes(files, await files.list(path), [path])).get(path);
}

function placeNote(
  { tier, path }: Pattern,
  bytes: Uint8Array,
  tally: Tally,
  note: string,
): Pick<NoteProposal, 'action' | 'path' | 'edit'> {
  const page = new TextDecoder().decode(bytes);
  if (hasNote(page, tally)) return { action: 'noted', path };
  if (tier === 'repository') return { action: 'by-hand', path };
  const content = withNote(page, note);
  if (tier === 'wiki') return { action: 'update', path, edit: { path, base: pageHash(bytes), content } };
  const copy = `review_patterns/${posix.basename(path)}`;
  return { action: 'override', path: copy, edit: { path: copy, base: undefined, content } };
}
