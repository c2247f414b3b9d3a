import { UserError } from '../../core/errors.ts';
import { isAtLeast, type Severity } from '../../core/severity.ts';
import { plural, renderJson } from '../../core/text.ts';
import type { Outcome, PipelineOptions } from '../../pipeline/job.ts';
import { type RepositoryRun, reportFacts, wholeRepository } from '../../pipeline/repository-run.ts';
import { runPipeline } from '../../pipeline/run.ts';
import type { Services } from '../../pipeline/services.ts';
import type { LocalOptions } from '../../pipeline/subject/repository.ts';
import type { PullOptions } from './pull-request.ts';
import { renderPrepared } from './render.ts';
import type { PreparedAnalysis, PreparedReport, SpecReview } from './schema.ts';
import type { Selection } from './select.ts';

interface Options extends PipelineOptions, LocalOptions, Selection, PullOptions {
  format: 'markdown' | 'json';
  minSeverity: Severity;
  createPr: boolean;
}

export async function runReviewPrepared(services: Services, repo: string | undefined, options: Options): Promise<void> {
  await runPipeline(services, options, {
    command: 'review-prepared',
    subject: wholeRepository(services, repo, options),
    inputs: ({ key }) => ({ subject: key, inputs: { feature: options.feature, file: options.file } }),
    load: () => import('./analyse.ts'),
    prepare: async (run) =>
      options.createPr ? (await import('./pull-request.ts')).preparePull(run, options) : undefined,
    isWorthKeeping: ({ not_checked }) => not_checked.every(({ status }) => status !== 'failed'),
    render,
  });
}

async function render(
  { result, cached }: Outcome<PreparedAnalysis>,
  run: RepositoryRun<Options>,
  propose: ((reviews: SpecReview[]) => Promise<void>) | undefined,
): Promise<undefined> {
  const { services, options } = run;
  const features = result.features.map((review) => ({
    ...review,
    findings: review.findings.filter(({ severity }) => isAtLeast(severity, options.minSeverity)),
  }));
  const { existing_issues: _, ...facts } = reportFacts(run, cached, []);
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
