import type { Tool } from '../../claude/tools/tool.ts';
import { type RepoRef, repoName } from '../../core/references.ts';
import { mirrorDirectory } from '../../knowledge/mirror/layout.ts';
import { openMirror } from '../../knowledge/mirror/state.ts';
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

/** Reads the mirror's state and nothing more: the index is first opened when a session searches. */
export async function resolveBrain(
  services: Services,
  options: BrainOptions,
  repo: RepoRef | undefined,
): Promise<Brain | undefined> {
  if (!options.brain || options.noBrain) return undefined;
  const { log, signal, secrets, directories } = services;
  const mirror = repo && (await openMirror(mirrorDirectory(directories.cache, repo)));
  if (!mirror) {
    log.warn(
      repo
        ? `--brain has no effect, because ${repoName(repo)} has no finished mirror. Run \`planwerk-agent brain sync ${repoName(repo)}\`.`
        : '--brain has no effect, because this checkout has no GitHub remote.',
    );
    return undefined;
  }
  const context = { directory: mirror.directory, redact: secrets.redact, log, signal };
  return {
    revision: mirror.revision,
    searchTool: async () => (await import('./brain-tool.ts')).brainSearchTool(context),
  };
}
