import type { Tool } from '../../claude/tools/tool.ts';
import type { RepoRef } from '../../core/references.ts';
import type { Services } from '../services.ts';

export interface BrainOptions {
  brain: boolean;
  noBrain: boolean;
}

/** The mirror that a session may search. */
export interface Brain {
  /** Its part of a cache key. */
  revision: unknown;
  searchTool(): Promise<Tool>;
}

export async function resolveBrain(
  services: Services,
  options: BrainOptions,
  repo: RepoRef | undefined,
): Promise<Brain | undefined> {
  if (options.brain && !options.noBrain && repo)
    services.log.warn('There is no mirror to search, so --brain has no effect.');
  return undefined;
}
