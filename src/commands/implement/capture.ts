import { itemName, repoName } from '../../core/references.ts';
import { paragraphs } from '../../core/template.ts';
import { captureFromFindings } from '../../pipeline/capture/capture.ts';
import { offerProposals } from '../../pipeline/write-back/offer.ts';
import { renderCapture } from '../../report/capture.ts';
import { isProposalComment, renderProposalComment } from '../../report/comment/proposals.ts';
import type { Job } from './job.ts';
import { orWarn } from './stage.ts';

/** Proposes patterns from the review's findings, and memory pages from the plan and the report. */
export async function capture(job: Job): Promise<void> {
  const { services, sources, progress, options } = job;
  const { repo, issue, pull } = job.situation;
  const name = repo ? repoName(repo) : 'this checkout';
  const item = issue ?? pull;
  const wiki = sources.wiki ?? sources.absentWiki;
  const tier = job.models.setup.tiers.main;
  const source = item ? itemName(item.ref) : repo ? `${name}#0` : 'local work';
  const proposed = await captureFromFindings(progress.lessons, {
    runtime: services,
    sessions: job.sessions,
    tier,
    knowledge: job.editor.knowledge,
    source,
    wiki: sources.wiki,
    tree: await job.editor.work.snapshot(),
    decisions: paragraphs(job.plan?.text, '## Implementation report', progress.summary, ...progress.concerns),
  });
  if (!wiki || !proposed || proposed.patterns.length + proposed.memory.length === 0) return;
  services.print(renderCapture(name, proposed));
  if (!options.noReportComment) {
    const by = { command: 'implement', version: services.version, model: tier.model };
    const body = renderProposalComment(name, proposed, by, { willPush: options.captureWiki });
    await orWarn(job, job.comments?.putBody(body, isProposalComment));
  }
  await offerProposals(
    services,
    { capture: proposed, source, wiki, command: options.interactive ? 'implement' : 'ship' },
    options,
  );
}
