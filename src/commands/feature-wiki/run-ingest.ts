import { UserError } from '../../core/errors.ts';
import { itemName, parseRepoRef } from '../../core/references.ts';
import { isDate, plural } from '../../core/text.ts';
import { getMergeFacts, listMergedSince } from '../../github/merged-pulls.ts';
import { printJson, printText, pullRef, type WikiContext } from './context.ts';
import { describeIngested, ingest, NOT_MERGED } from './ingest.ts';
import { findInLedger, removeFromLedger } from './pages/ledger.ts';

export async function runIngest(
  context: WikiContext,
  written: string,
  options: { dryRun: boolean; json: boolean; again: boolean },
): Promise<void> {
  const { services, store } = context;
  const ref = await pullRef(services, written);
  if (!options.dryRun) {
    if (options.again) await removeFromLedger(store, ref);
    const ingested = await ingest(context, ref);
    return options.json ? printJson(services, ingested) : printText(services, describeIngested(ingested));
  }
  const { readMergedChange, renderPullDigest } = await import('./pull-digest.ts');
  const facts = await getMergeFacts(await services.github(), ref);
  const digest = renderPullDigest(await readMergedChange(services, facts));
  const merged = facts.mergedAt !== undefined;
  const ingested = (await findInLedger(store, facts)) !== undefined;
  if (options.json)
    return printJson(services, {
      pull: itemName(facts),
      merged,
      ingested,
      note: merged ? undefined : NOT_MERGED,
      digest,
    });
  printText(services, digest.trimEnd());
  if (!merged) services.log.info(NOT_MERGED);
}

/** It stops at the first failure, since later merges build on earlier ones. The ledger lets a re-run go on from there. */
export async function runBackfill(
  context: WikiContext,
  written: string,
  options: { since: string; dryRun: boolean },
): Promise<void> {
  const { services, store } = context;
  if (!isDate(options.since))
    throw new UserError('backfill needs --since with a day written yyyy-mm-dd, such as --since 2026-01-31.');
  const repo = parseRepoRef(written, services.host.serverUrl);
  services.progress.stage('Listing merged pull requests');
  const merged = await listMergedSince(await services.github(), repo, new Date(options.since));
  const pending: number[] = [];
  for (const number of merged) if (!(await findInLedger(store, { repo, number }))) pending.push(number);
  services.log.info(
    `${plural(merged.length, 'pull request')} merged since ${options.since}; ${pending.length} to ingest.`,
  );
  for (const [done, number] of pending.entries()) {
    const line = options.dryRun
      ? itemName({ repo, number })
      : describeIngested(await ingest(context, { repo, number }));
    printText(services, `[${done + 1}/${pending.length}] ${line}`);
  }
}
