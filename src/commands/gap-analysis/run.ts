import { UserError } from '../../core/errors.ts';
import type { GapAnalysis, GapReport } from '../../core/gap-analysis-schema.ts';
import { plural } from '../../core/text.ts';
import { PATTERNS_ONLY } from '../../pipeline/context/resolve.ts';
import { type RepositoryRunOptions, startRepositoryRun } from '../../pipeline/repository-run.ts';
import type { Services } from '../../pipeline/services.ts';
import { renderJson } from '../../report/json.ts';
import { issuesOf, renderGaps } from './render.ts';
import type { Selection } from './select.ts';

export interface GapOptions extends Omit<RepositoryRunOptions, keyof typeof PATTERNS_ONLY>, Selection {
  format: 'markdown' | 'json';
}

export async function runGapAnalysis(services: Services, repo: string | undefined, options: GapOptions): Promise<void> {
  const selection = { feature: options.feature, file: options.file };
  const run = await startRepositoryRun<GapAnalysis>(
    services,
    { command: 'gap-analysis', repo, inputs: selection },
    { ...options, ...PATTERNS_ONLY },
  );
  const { result, hit } = await run.slot.obtain(
    async () => (await import('./fresh.ts')).findGaps(run, selection),
    ({ not_checked: notChecked }) => notChecked.every(({ status }) => status !== 'failed'),
  );
  const all = result.features.flatMap(({ gaps }) => gaps);
  const { fresh, existing } = await run.dropExisting(all, (gap) => gap.suggested_issue.title);
  const shown = new Set(fresh);
  const report: GapReport = {
    command: 'gap-analysis',
    ...run.facts(hit || result.cached, existing),
    overview: overviewOf(result, existing.length),
    features: result.features.map((feature) => ({ ...feature, gaps: feature.gaps.filter((gap) => shown.has(gap)) })),
    not_checked: result.not_checked,
  };
  services.print(options.format === 'json' ? renderJson(report) : renderGaps(report));
  await run.offer(issuesOf(fresh).map(run.sign));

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
