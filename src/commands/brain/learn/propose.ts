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
import { pageBytes, pageHash } from '../../../pipeline/write-back/edit.ts';
import { proposeMemory } from './memory.ts';
import { narrowRule } from './narrow.ts';
import { hasNote, isQuotable, renderNote, withNote } from './note.ts';
import type { NoteProposal, Tally } from './tally.ts';

export async function proposeNotes(
  services: Services,
  repo: RepoRef,
  { wiki }: WikiOutcome,
  tallies: Tally[],
  patternless: Tally['rejections'][],
): Promise<NoteProposal[]> {
  const code = await (await repositorySubject(services, repo, { local: false, force: false })).open();
  const { allPatterns, memory } = await loadKnowledge(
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
    const note = renderNote(tally.rejections, 'of this pattern', services.secrets.redact);
    const pattern = byName.get(nameKey(name));
    const page = pattern && (await pageOf(pattern, files[pattern.tier]));
    const place =
      pattern && page
        ? placeNote(pattern, page, tally, note, services.secrets.redact)
        : { action: 'by-hand' as const, path: null };
    proposals.push({ pattern: name, tier: pattern?.tier ?? null, ...place, note });
  }
  const remembered = memory.map(({ body }) => body);
  return [...proposals, ...patternless.map((group) => proposeMemory(group, remembered, services.secrets.redact))];
}

async function pageOf({ path }: Pattern, files: FileSource | undefined): Promise<Uint8Array | undefined> {
  return files && (await pageBytes(files, await files.list(path), [path])).get(path);
}

function placeNote(
  { tier, path }: Pattern,
  bytes: Uint8Array,
  tally: Tally,
  note: string,
  redact: (text: string) => string,
): Pick<NoteProposal, 'action' | 'path' | 'edit' | 'rule'> {
  const page = new TextDecoder().decode(bytes);
  const dismissed = tally.rejections.flatMap(({ hit }) => (hit && isQuotable(hit, redact) ? hit : []));
  const narrowed = narrowRule(page, dismissed, tally.accepted);
  const rule = narrowed && { exceptions: narrowed.exceptions, retired: narrowed.retired };
  const isNoted = hasNote(page, tally);
  if (isNoted && !narrowed) return { action: 'noted', path };
  if (tier === 'repository') return { action: 'by-hand', path, rule };
  const content = isNoted ? (narrowed?.page ?? page) : withNote(narrowed?.page ?? page, note);
  if (tier === 'wiki') return { action: 'update', path, rule, edit: { path, base: pageHash(bytes), content } };
  const copy = `review_patterns/${posix.basename(path)}`;
  return { action: 'override', path: copy, rule, edit: { path: copy, base: undefined, content } };
}
