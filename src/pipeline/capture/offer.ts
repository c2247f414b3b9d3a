import { repoName } from '../../core/references.ts';
import type { Finding } from '../../core/report.ts';
import type { WikiTarget } from '../context/wiki.ts';
import type { Context } from '../job.ts';
import type { Offer } from '../write-back/keep.ts';
import { captureFromFindings } from './capture.ts';

export async function propose(
  { services, subject, models, sources, code, knowledge, sessions }: Context,
  findings: Finding[],
  wiki: WikiTarget,
  command: string,
): Promise<Offer | undefined> {
  const source = subject.source ?? (subject.repo ? `${repoName(subject.repo)}#0` : 'local work');
  const capture = await captureFromFindings(findings, {
    runtime: services,
    sessions,
    tier: models.setup.tiers.main,
    knowledge,
    source,
    wiki: sources.wiki,
    tree: code.head,
  });
  return capture && { capture, source, wiki, command: command === 'audit' ? 'audit' : 'review' };
}
