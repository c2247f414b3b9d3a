import { repoName } from '../../core/references.ts';
import type { Analysis } from '../../core/report.ts';
import { captureFromFindings } from '../../pipeline/capture/capture.ts';
import type { WikiTarget } from '../../pipeline/context/wiki.ts';
import type { Offer } from '../../pipeline/write-back/keep.ts';
import type { AuditRequest, FreshAudit } from './fresh.ts';

export async function proposePages(
  { services, subject, knowledge }: AuditRequest,
  { plan, sessions }: FreshAudit,
  { findings }: Analysis,
  wiki: WikiTarget,
): Promise<Offer | undefined> {
  const source = subject.repo ? `${repoName(subject.repo)}#0` : 'local work';
  const capture = await captureFromFindings(findings, {
    runtime: services,
    sessions,
    tier: plan.tiers.main,
    knowledge: plan.knowledge,
    source,
    wiki: knowledge.wiki,
    tree: plan.scope.head,
  });
  return capture && { capture, source, wiki, command: 'audit' };
}
