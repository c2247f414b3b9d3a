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
import { issueOf, renderIssues, renderProposals } from './render.ts';
import type { Proposals, ProposeReport } from './schema.ts';

export interface ProposeOptions extends PipelineOptions, LocalOptions, IssueOptions {
  format: 'markdown' | 'json' | 'issues';
  yes: boolean;
}

export async function runPropose(services: Services, repo: string | undefined, options: ProposeOptions): Promise<void> {
  warnOfIdleYes(services, options);
  await runPipeline(services, options, {
    command: 'propose',
    subject: wholeRepository(services, repo, options),
    inputs: ({ key }) => ({ subject: key }),
    load: () => import('./analyse.ts'),
    prepare: issueTarget,
    render,
  });
}

async function render(
  { result, cached }: Outcome<Proposals>,
  run: RepositoryRun<ProposeOptions>,
  target: RepoRef | undefined,
): Promise<undefined> {
  const { services, subject, options } = run;
  const { fresh, existing } = await dropExistingAsAsked(
    services,
    subject.repo,
    result.proposals,
    ({ title }) => title,
    options,
  );
  const facts = reportFacts(run, cached, existing);
  const notices = [...facts.notices, ...result.notices];
  const report: ProposeReport = { command: 'propose', ...facts, ...result, proposals: fresh, notices };
  const drafts = signed(fresh.map(issueOf), 'propose', run);

  if (options.format === 'json') services.print(renderJson(report));
  else if (options.format === 'markdown') services.print(renderProposals(report));
  else {
    services.print(renderIssues(drafts));
    const left = existing.length > 0 ? ` Left out ${existing.length} titled like an existing issue.` : '';
    services.log.info([`${plural(drafts.length, 'proposal')}.${left}`, ...result.notices].join(' '));
  }
  if (target) await offerIssues(services, target, drafts, options);
}
