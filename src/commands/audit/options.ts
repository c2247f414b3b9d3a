import type { RulesUse } from '../../claude/choose-engine.ts';
import { UserError } from '../../core/errors.ts';
import type { Severity } from '../../core/severity.ts';
import type { AllKnowledgeOptions } from '../../pipeline/context/resolve.ts';
import type { IssueOptions } from '../../pipeline/issues/dedupe.ts';
import type { ModelOptions } from '../../pipeline/models.ts';
import type { OutputOptions } from '../../pipeline/outcome.ts';
import type { CacheOptions } from '../../pipeline/result-cache.ts';
import type { PassOptions } from '../../pipeline/review/scope.ts';
import type { LocalOptions } from '../../pipeline/subject/repository.ts';

export interface AuditOptions
  extends ModelOptions,
    AllKnowledgeOptions,
    CacheOptions,
    OutputOptions,
    IssueOptions,
    LocalOptions,
    Pick<PassOptions, 'partitionFiles' | 'finderTools' | 'diffExclusions'> {
  baseline: string | undefined;
  issueMinSeverity: Severity;
  noCapture: boolean;
  captureWiki: boolean;
  /** On the command line. From the config file or the environment it applies only to runs that capture. */
  captureWikiGiven: boolean;
  yes: boolean;
  dryRun: boolean;
}

export function passOptionsOf({ diffExclusions, partitionFiles, finderTools }: AuditOptions): PassOptions {
  const reviewOnly = { thorough: false, specialists: false, coverageMap: false, scopePatterns: false };
  return { ...reviewOnly, diffExclusions, partitionFiles, finderTools };
}

export function refuseConflicts(options: AuditOptions): void {
  const { format, dryRun, createIssues, captureWiki, captureWikiGiven, yes } = options;
  const forMachines = format === 'json' || format === 'sarif';
  const obstacle = captureObstacleOf(options);
  const conflicts: [unknown, string][] = [
    [forMachines && createIssues, `--create-issues does not go with --format ${format}. Use --format markdown.`],
    [
      format === 'sarif' && dryRun,
      'SARIF holds findings, which --dry-run does not make. Use --format json or markdown.',
    ],
    [captureWiki && captureWikiGiven && obstacle, `--capture-wiki would have nothing to push: ${obstacle}.`],
    [
      forMachines && captureWiki && !obstacle && !yes && !dryRun,
      `With --format ${format}, nobody is asked before a push to the wiki. Pass --yes, or --capture-wiki=false.`,
    ],
  ];
  const [, message] = conflicts.find(([applies]) => applies) ?? [];
  if (message) throw new UserError(message);
}

function captureObstacleOf({ wiki, noWiki, noCapture, engine }: AuditOptions): string | undefined {
  if (!wiki || noWiki) return 'the wiki is off, and --wiki turns it on';
  if (noCapture) return '--no-capture proposes no pages';
  return engine === 'rules' ? '--engine rules has no model to propose pages' : undefined;
}

/** The rules stand in for a model unasked only where nobody would take their silence for an audit. */
export function rulesUseOf(options: AuditOptions, env: NodeJS.ProcessEnv): RulesUse {
  if (options.dryRun) return 'preview';
  if (options.captureWiki && options.captureWikiGiven) return 'never';
  return env.CI || options.failOn || options.createIssues ? 'on-request' : 'fall-back';
}
