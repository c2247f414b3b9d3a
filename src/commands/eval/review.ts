import { UserError } from '../../core/errors.ts';
import type { Finding } from '../../core/report.ts';
import { isAtLeast, type Severity } from '../../core/severity.ts';
import { hasFailedPass } from '../../findings/verdict.ts';
import type { AllKnowledgeOptions, KnowledgeSources } from '../../pipeline/context/resolve.ts';
import type { ModelOptions, Models } from '../../pipeline/models.ts';
import type { CacheOptions } from '../../pipeline/result-cache.ts';
import { type PassOptions, passOptionsOf } from '../../pipeline/review/scope.ts';
import { runPipeline } from '../../pipeline/run.ts';
import type { Services } from '../../pipeline/services.ts';
import type { CaseChange } from './change.ts';

/** One way of reviewing. */
export interface Configuration extends ModelOptions, AllKnowledgeOptions, CacheOptions, PassOptions {
  minSeverity: Severity;
  plain: boolean;
}

export interface Reviewer {
  services: Services;
  options: Configuration;
  models: Models;
}

/** The defects and remarks that a user would be shown, from the stages that `review` runs. */
export async function reviewCase(
  { services, options, models }: Reviewer,
  subject: string,
  { facts, open, repo }: CaseChange,
  knowledge: KnowledgeSources,
): Promise<{ findings: Finding[]; reused: boolean }> {
  // A score without the wiki must not pass for one with it.
  const [lacking] = knowledge.unchecked ?? [];
  if (lacking) throw new UserError(lacking.reason);
  const ended = await runPipeline(services, options, {
    command: 'eval',
    models,
    sources: Promise.resolve(knowledge),
    subject: { find: async () => ({ label: subject, repo, facts, open }) },
    inputs: () => ({ facts, passes: passOptionsOf(options), plain: options.plain }),
    load: () => (options.plain ? import('./plain.ts') : import('../../pipeline/review/analyse.ts')),
    // Put together anew each time, so that an edit to a prompt or a check shows in the score.
    byWording: true,
    isWorthKeeping: () => false,
    render: async () => undefined,
  });
  if (!ended || hasFailedPass(ended.result)) throw new UserError('A pass failed.');
  return {
    findings: ended.result.findings.filter(
      (finding) => !finding.unverified && isAtLeast(finding.severity, options.minSeverity),
    ),
    reused: ended.cached,
  };
}
