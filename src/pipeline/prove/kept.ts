// Proofs by their finding's fingerprint, for the `proof` command.
import { Cache } from '../../cache/cache.ts';
import { keyOf } from '../../core/hash.ts';
import type { Finding } from '../../core/report.ts';
import type { Tracked } from '../../report/comment/state.ts';
import type { Runtime } from '../services.ts';

export type Kept = Pick<Tracked, 'title' | 'file' | 'proof'>;

function cacheOf({ directories, log }: Runtime, subject: string): Cache {
  return new Cache(directories.cache, { read: true, write: true, maxAgeMs: 0 }, { command: 'proof', subject }, log);
}

export async function keepProofs(runtime: Runtime, findings: Finding[]): Promise<void> {
  for (const { fingerprint, title, file, proof } of findings) {
    if (proof?.status !== 'reproduced' || !proof.script) continue;
    const kept: Kept = { title, file, proof: { script: proof.script, setup: proof.setup } };
    await cacheOf(runtime, fingerprint).put('sessions', keyOf({ proofOf: fingerprint }), kept);
  }
}

export function keptProof(runtime: Runtime, fingerprint: string): Promise<Kept | undefined> {
  return cacheOf(runtime, fingerprint).get<Kept>('sessions', keyOf({ proofOf: fingerprint }));
}
