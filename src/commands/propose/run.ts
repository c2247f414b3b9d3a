import type { Proposals, ProposeReport } from '../../core/propose-schema.ts';
import { plural } from '../../core/text.ts';
import { type RepositoryRunOptions, startRepositoryRun } from '../../pipeline/repository-run.ts';
import type { Services } from '../../pipeline/services.ts';
import { renderJson } from '../../report/json.ts';
import { issueOf, renderIssues, renderProposals } from './render.ts';

export interface ProposeOptions extends RepositoryRunOptions {
  format: 'markdown' | 'json' | 'issues';
}

export async function runPropose(services: Services, repo: string | undefined, options: ProposeOptions): Promise<void> {
  const run = await startRepositoryRun<Proposals>(services, { command: 'propose', repo }, options);
  const { result, hit } = await run.slot.obtain(async () => (await import('./fresh.ts')).findProposals(run));
  const { fresh, existing } = await run.dropExisting(result.proposals, ({ title }) => title);
  const facts = run.facts(hit || !run.models.meter.usage(), existing);
  const notices = [...facts.notices, ...result.notices];
  const report: ProposeReport = { command: 'propose', ...facts, ...result, proposals: fresh, notices };
  const drafts = fresh.map((proposal) => run.sign(issueOf(proposal)));

  if (options.format === 'json') services.print(renderJson(report));
  else if (options.format === 'markdown') services.print(renderProposals(report));
  else {
    services.print(renderIssues(drafts));
    const left = existing.length > 0 ? ` Left out ${existing.length} titled like an existing issue.` : '';
    services.log.info([`${plural(drafts.length, 'proposal')}.${left}`, ...result.notices].join(' '));
  }
  await run.offer(drafts);
}
