import { UserError } from '../../core/errors.ts';
import type { PreparedAnalysis, PreparedReport, SpecReview } from '../../core/review-prepared-schema.ts';
import { isAtLeast, type Severity } from '../../core/severity.ts';
import { plural } from '../../core/text.ts';
import type { CacheOptions } from '../../pipeline/analyze.ts';
import { PATTERNS_ONLY, type PatternOptions } from '../../pipeline/context/resolve.ts';
import type { ModelOptions } from '../../pipeline/models.ts';
import { startRepositoryRun } from '../../pipeline/repository-run.ts';
import type { Services } from '../../pipeline/services.ts';
import type { LocalOptions } from '../../pipeline/subject/repository.ts';
import { renderJson } from '../../report/json.ts';
import type { PullOptions } from './pull-request.ts';
import { renderPrepared } from './render.ts';
import type { Selection } from './select.ts';

interface Options extends ModelOptions, PatternOptions, CacheOptions, LocalOptions, Selection, PullOptions {
  format: 'markdown' | 'json';
  minSeverity: Severity;
  createPr: boolean;
}

export async function runReviewPrepared(services: Services, repo: string | undefined, options: Options): Promise<void> {
  const selection = { feature: options.feature, file: options.file };
  const run = await startRepositoryRun<PreparedAnalysis>(
    services,
    { command: 'review-prepared', repo, inputs: selection },
    { ...options, ...PATTERNS_ONLY, createIssues: false, noIssueDedupe: true, yes: false },
  );
  // Checked before a session is paid for.
  const propose = options.createPr ? await (await import('./pull-request.ts')).preparePull(run, options) : undefined;
  const { result, hit } = await run.slot.obtain(
    async () => (await import('./fresh.ts')).reviewSpecs(run, selection),
    (analysis) => !analysis.not_checked.some(({ status }) => status === 'failed'),
  );
  const features = result.features.map((review) => ({
    ...review,
    findings: review.findings.filter(({ severity }) => isAtLeast(severity, options.minSeverity)),
  }));
  const { existing_issues: _, ...facts } = run.facts(hit || result.cached, []);
  const report: PreparedReport = {
    command: 'review-prepared',
    ...facts,
    overview: overviewOf(result.features, features),
    features,
    not_checked: result.not_checked,
  };
  services.print(options.format === 'json' ? renderJson(report) : renderPrepared(report));
  await propose?.(features);

  const reasons = result.not_checked.map(({ reason }) => reason);
  if (reasons.length > 0) {
    throw new UserError(
      `The report is incomplete: ${plural(reasons.length, 'feature file')} could not be reviewed. ${reasons[0]}`,
    );
  }
}

function overviewOf(all: SpecReview[], shown: SpecReview[]): string {
  const total = (reviews: SpecReview[]): number => reviews.flatMap(({ findings }) => findings).length;
  const hidden = total(all) - total(shown);
  const found = total(all) === 0 ? 'no findings' : plural(total(all), 'finding');
  return `Reviewed ${plural(all.length, 'prepared feature')}: ${found}${hidden > 0 ? `, ${hidden} hidden by --min-severity` : ''}.`;
}
