import { UserError } from '../../core/errors.ts';
import type { RepoRef } from '../../core/references.ts';
import { type ResolvedSource, resolvePatternSource } from '../context/pattern-sources.ts';
import {
  type KnowledgeOptions,
  type KnowledgeSources,
  remoteTtlOf,
  resolveKnowledge,
  uncheckedOfSource,
} from '../context/resolve.ts';
import type { Services } from '../services.ts';
import type { Workspace } from '../workspace.ts';

/** Like `resolveKnowledge`, but the edit goes on without a broken pattern source. A review of it is then incomplete. */
export async function resolveEditingKnowledge(
  services: Services,
  workspace: Workspace,
  options: KnowledgeOptions,
  target: RepoRef | undefined,
): Promise<KnowledgeSources> {
  const known = await resolveKnowledge(services, workspace, { ...options, patterns: [] }, target);
  const sources: ResolvedSource[] = [];
  const notices = [...known.notices];
  const unchecked = [...(known.unchecked ?? [])];
  for (const written of options.patterns ?? []) {
    try {
      const source = await resolvePatternSource(services, workspace, written, remoteTtlOf(options));
      const opened = await source.open();
      sources.push({ ...source, open: async () => opened });
      if (source.notice) notices.push(source.notice);
      unchecked.push(...uncheckedOfSource(source));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const notice = `${error.message} The run goes on without these patterns.`;
      services.log.warn(notice);
      notices.push(notice);
      unchecked.push({ what: 'A pattern source', reason: error.message });
    }
  }
  return { ...known, sources, notices, unchecked };
}
