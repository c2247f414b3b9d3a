import type { RulesUse } from '../../claude/choose-engine.ts';
import type { ProjectOptions } from '../../claude/sandbox/sandbox.ts';
import { UserError } from '../../core/errors.ts';
import type { KnowledgeOptions } from '../../pipeline/context/resolve.ts';
import type { ModelOptions } from '../../pipeline/models.ts';
import type { OutputOptions } from '../../pipeline/outcome.ts';
import type { CacheOptions } from '../../pipeline/result-cache.ts';
import type { Provable } from '../../pipeline/review/analyse.ts';
import type { PassOptions } from '../../pipeline/review/scope.ts';
import type { LocalWorkOptions } from '../../pipeline/subject/local-work.ts';
import type { LocalOptions } from '../../pipeline/subject/repository.ts';
import type { ChangeSubject, FixedChange } from '../../pipeline/subject/subject.ts';

export type SubjectOptions = LocalWorkOptions & LocalOptions;

export interface PostOptions {
  postReview: boolean;
  inline: boolean;
  resolveOutdated: boolean;
}

export interface ReviewOptions
  extends PostOptions,
    ModelOptions,
    KnowledgeOptions,
    CacheOptions,
    PassOptions,
    ProjectOptions,
    OutputOptions {
  prove: boolean;
  /** On the command line, which alone can have a stranger's code run. */
  proveGiven: boolean;
  noCapture: boolean;
  dryRun: boolean;
  printPrompt: boolean;
}

/** The flag that makes the run post, if any. */
export function postFlagOf({ postReview, inline }: PostOptions): string | undefined {
  if (inline) return '--inline';
  return postReview ? '--post-review' : undefined;
}

export function refuseConflicts(options: ReviewOptions): void {
  const { format, dryRun, printPrompt, coverageMap, engine } = options;
  const conflicts: [unknown, string][] = [
    [dryRun && printPrompt, '--dry-run and --print-prompt each print something else. Choose one.'],
    [
      postFlagOf(options) && !dryRun && (format === 'json' || format === 'sarif'),
      `${postFlagOf(options)} posts Markdown, so it cannot go with --format ${format}. Pass --format markdown, and run again without posting for ${format}: the second run is served from the cache.`,
    ],
    [format === 'sarif' && coverageMap, 'SARIF has no place for --coverage-map. Use --format json or markdown.'],
    [
      format === 'sarif' && (dryRun || printPrompt),
      'SARIF holds findings, which --dry-run and --print-prompt do not make. Use --format json or markdown.',
    ],
    [
      engine === 'rules' && modelFlagOf(options),
      `${modelFlagOf(options)} needs a model, and --engine rules uses none. Drop one of them.`,
    ],
  ];
  const [, message] = conflicts.find(([applies]) => applies) ?? [];
  if (message) throw new UserError(message);
}

/** The rules stand in for a model unasked only where nobody would take their silence for a review. */
export function rulesUseOf(options: ReviewOptions, env: NodeJS.ProcessEnv): RulesUse {
  if (modelFlagOf(options)) return 'never';
  return env.CI || options.failOn || postFlagOf(options) ? 'on-request' : 'fall-back';
}

function modelFlagOf({
  thorough,
  specialists,
  coverageMap,
  printPrompt,
  prove,
  proveGiven,
}: ReviewOptions): string | undefined {
  const flags = {
    '--thorough': thorough,
    '--specialists': specialists,
    '--coverage-map': coverageMap,
    '--print-prompt': printPrompt,
    '--prove': prove && proveGiven,
  };
  return Object.entries(flags).find(([, on]) => on)?.[0];
}

export type Reviewed = FixedChange & Provable & Omit<ChangeSubject, 'facts'>;
