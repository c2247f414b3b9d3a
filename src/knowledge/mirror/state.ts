import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { UserError } from '../../core/errors.ts';
import { ifMissing, STATE_FILE } from './layout.ts';

export const STATE_VERSION = 1;

/** `state.json` */
export interface MirrorState {
  version: number;
  repo: string;
  /** When a sync last finished. */
  synced_at?: string;
  /** `changed_at` also moves when the files change and the cursor does not, as in a rebuild. */
  items?: { cursor?: string; changed_at?: string; unlisted?: number };
  wiki?: { repo?: string; commit?: string };
}

/** A mirror that a sync has finished at least once. */
export interface Mirror {
  directory: string;
  repo: string;
  syncedAt: string;
  /** Changes whenever the item files do. */
  items: MirrorState['items'];
  wiki: MirrorState['wiki'];
}

/** Undefined when it is missing or damaged. */
export async function readState(directory: string): Promise<MirrorState | undefined> {
  const state = await readFile(join(directory, STATE_FILE), 'utf8').then(parseState, ifMissing);
  if (state && state.version > STATE_VERSION) {
    throw new UserError(
      'A newer planwerk-agent wrote this mirror. Upgrade, or rebuild it with `planwerk-agent brain sync --full`.',
    );
  }
  return state;
}

export async function openMirror(directory: string): Promise<Mirror | undefined> {
  const state = await readState(directory);
  // Go writes a time that was never set as the year 1.
  if (!state?.synced_at || !(Date.parse(state.synced_at) > 0)) return undefined;
  return { directory, repo: state.repo, syncedAt: state.synced_at, items: state.items, wiki: state.wiki };
}

/** `owner/repo` for a wiki on GitHub, from its label or its entry in the state. Undefined for a directory. */
export function hostedWiki(name = ''): string | undefined {
  return /^(\w[\w-]*\/[\w.-]+?)(?:\.wiki)?$/.exec(name)?.[1];
}

function parseState(text: string): MirrorState | undefined {
  try {
    const state = JSON.parse(text);
    return state.version >= 1 && typeof state.repo === 'string' ? state : undefined;
  } catch {
    return undefined;
  }
}
