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
  const { ref } = job.situation.issue;
  const wiki = sources.wiki ?? sources.absentWiki;
  const tier = job.models.setup.tiers.main;
  const source = itemName(ref);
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
  services.print(renderCapture(repoName(ref.repo), proposed));
  if (!options.noReportComment) {
    const by = { command: 'implement', version: services.version, model: tier.model };
    const body = renderProposalComment(repoName(ref.repo), proposed, by, { willPush: options.captureWiki });
    await orWarn(job, job.comments.putBody(body, isProposalComment));
  }
  await offerProposals(
    services,
    { capture: proposed, source, wiki, command: options.interactive ? 'implement' : 'ship' },
    options,
  );
}
