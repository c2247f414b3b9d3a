import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { readUnchecked } from '../../cache/entry.ts';
import { keyOf } from '../../core/hash.ts';
import { replaceFile } from '../../system/write-file.ts';
import type { Runtime } from '../services.ts';
import type { KeptProposal } from './kept-schema.ts';

export function proposalsDirectory({ directories }: Runtime): string {
  return join(directories.data, 'proposals');
}

/** The same proposal from the same command always has the same id. */
export function keptProposal(proposal: Omit<KeptProposal, 'version' | 'id' | 'kept_at'>): KeptProposal {
  const { wiki, command, path, body } = proposal;
  const id = keyOf({ wiki, command, path, body }).slice(0, 12);
  return { version: 1, id, kept_at: new Date().toISOString(), ...proposal };
}

/** One file each, so that runs need no lock. A proposal that is already there keeps its date. */
export async function saveProposal(runtime: Runtime, proposal: KeptProposal): Promise<void> {
  const file = fileOf(runtime, proposal.id);
  const earlier = (await readUnchecked(file)) as Partial<KeptProposal> | undefined;
  const kept = { ...proposal, kept_at: earlier?.kept_at ?? proposal.kept_at };
  await replaceFile(file, `${JSON.stringify(kept, null, 2)}\n`, { private: true });
}

export async function dropProposals(runtime: Runtime, proposals: KeptProposal[]): Promise<void> {
  for (const { id } of proposals) await rm(fileOf(runtime, id), { force: true });
}

function fileOf(runtime: Runtime, id: string): string {
  return join(proposalsDirectory(runtime), `${id}.json`);
}
