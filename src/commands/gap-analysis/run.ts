import { UserError } from '../../core/errors.ts';
import type { RepoRef } from '../../core/references.ts';
import { plural, renderJson } from '../../core/text.ts';
import { dropExistingAsAsked, type IssueOptions } from '../../pipeline/issues/dedupe.ts';
import { offerIssues } from '../../pipeline/issues/offer.ts';
import type { Outcome, PipelineOptions } from '../../pipeline/job.ts';
import {
  issueTarget,
  type RepositoryRun,
  reportFacts,
  signed,
  warnOfIdleYes,
  wholeRepository,
} from '../../pipeline/repository-run.ts';
import { runPipeline } from '../../pipeline/run.ts';
import type { Services } from '../../pipeline/services.ts';
import type { LocalOptions } from '../../pipeline/subject/repository.ts';
import { issuesOf, renderGaps } from './render.ts';
import type { GapAnalysis, GapReport } from './schema.ts';
import type { Selection } from './select.ts';

export interface GapOptions extends PipelineOptions, LocalOptions, IssueOptions, Selection {
  format: 'markdown' | 'json';
  yes: boolean;
}

export async function runGapAnalysis(services: Services, repo: string | undefined, options: GapOptions): Promise<void> {
  warnOfIdleYes(services, options);
  await runPipeline(services, options, {
    command: 'gap-analysis',
    subject: wholeRepository(services, repo, options),
    inputs: ({ key }) => ({ subject: key, inputs: { feature: options.feature, file: options.file } }),
    load: () => import('./analyse.ts'),
    prepare: issueTarget,
    isWorthKeeping: ({ not_checked }) => not_checked.every(({ status }) => status !== 'failed'),
    render,
  });
}

async function render(
  { result, cached }: Outcome<GapAnalysis>,
  run: RepositoryRun<GapOptions>,
  target: RepoRef | undefined,
): Promise<undefined> {
  const { services, subject, options } = run;
  const all = result.features.flatMap(({ gaps }) => gaps);
  const { fresh, existing } = await dropExistingAsAsked(
    services,
    subject.repo,
    all,
    (gap) => gap.suggested_issue.title,
    options,
  );
  const shown = new Set(fresh);
  const report: GapReport = {
    command: 'gap-analysis',
    ...reportFacts(run, cached, existing),
    overview: overviewOf(result, existing.length),
    features: result.features.map((feature) => ({ ...feature, gaps: feature.gaps.filter((gap) => shown.has(gap)) })),
    not_checked: result.not_checked,
  };
  services.print(options.format === 'json' ? renderJson(report) : renderGaps(report));
  if (target) await offerIssues(services, target, signed(issuesOf(fresh), 'gap-analysis', run), options);

  const [first] = report.not_checked;
  if (first) {
    const count = plural(report.not_checked.length, 'feature file');
    throw new UserError(`The report is incomplete: ${count} could not be checked. ${first.reason}`);
  }
}

function overviewOf({ features, not_checked: notChecked }: GapAnalysis, tracked: number): string {
  const gaps = features.flatMap((feature) => feature.gaps);
  const unverified = gaps.filter((gap) => gap.unverified).length;
  const details = [unverified > 0 && `${unverified} unverified`, tracked > 0 && `${tracked} already tracked`];
  const detail = details.some(Boolean) ? ` (${details.filter(Boolean).join(', ')})` : '';
  const checked = `${features.length} of ${plural(features.length + notChecked.length, 'completed feature')}`;
  return `Checked ${checked}, and found ${gaps.length === 0 ? 'no gaps' : plural(gaps.length, 'gap')}${detail}.`;
}
