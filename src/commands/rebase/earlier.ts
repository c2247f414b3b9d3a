// The result of a run that did not push, so that a later one pushes what was looked at and does not resolve it anew.
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { renderJson } from '../../core/text.ts';
import { replaceFile } from '../../system/write-file.ts';
import { bundleDirectory } from './deliver.ts';
import type { Job } from './job.ts';
import { type RebaseReport, rebaseSchema } from './schema.ts';

const keptSchema = z.object({ version: z.literal(1), note: z.string(), bundle: z.string(), report: rebaseSchema });

export async function keepResult(job: Job, bundle: string): Promise<void> {
  const kept = { version: 1, note: job.options.note ?? '', bundle, report: job.report };
  await replaceFile(fileOf(job), renderJson(kept), { private: true });
}

export function forgetResult(job: Job): Promise<void> {
  return rm(fileOf(job), { force: true });
}

/** Puts the work at the earlier result, if that was made from this head, and no other note asks for another. */
export async function takeUpResult(job: Job): Promise<RebaseReport | undefined> {
  const { work, plan, options, services } = job;
  const kept = await readFile(fileOf(job), 'utf8')
    .then((text) => keptSchema.parse(JSON.parse(text)))
    .catch(() => undefined);
  if (!kept || (options.note && options.note !== kept.note)) return undefined;
  const { report, bundle } = kept;
  if (report.previous_head_sha !== plan.pull.headSha || report.onto !== plan.onto) return undefined;
  if (!(await work.isAncestor(report.onto_sha, plan.target.tip))) return undefined;
  if (!(await work.objects.optional(['bundle', 'unbundle', bundle]))?.startsWith(report.head_sha)) return undefined;
  await work.startBranch(work.branch, report.head_sha);
  const moved = report.onto_sha === plan.target.tip ? '' : `, on top of what ${plan.onto} has gained since`;
  services.log.info(
    `Going on from the earlier result ${report.head_sha.slice(0, 7)}${moved}. A new --note resolves it anew.`,
  );
  return report;
}

function fileOf({ services, plan: { pull } }: Job): string {
  return join(bundleDirectory(services), `${pull.repo.owner}-${pull.repo.name}-${pull.number}.json`);
}
