import { UserError } from '../../core/errors.ts';
import { oneLine, plural } from '../../core/text.ts';
import { RemoteError } from '../../git/remote.ts';
import { howToCreateWiki, type WikiTarget } from '../context/wiki.ts';
import type { Services } from '../services.ts';
import { fetchHead, openCopy } from './copy.ts';
import type { PageEdit } from './edit.ts';
import { type Consent, requestGrant, requireConsent } from './gate.ts';
import { planEdits, type Skip } from './plan.ts';
import { type Describe, type Written, writeWiki } from './writer.ts';

export interface WikiChange {
  wiki: WikiTarget;
  edits: PageEdit[];
  describe: Describe;
}

export interface ChangeOutcome {
  /** The wiki is now as these edits ask, whether or not it took a write. */
  settled: PageEdit[];
  skipped: Skip[];
}

/** Plans, shows, confirms and writes. It reports on the log alone, so stdout stays the command's own. */
export async function changeWiki(services: Services, change: WikiChange, consent: Consent): Promise<ChangeOutcome> {
  requireConsent(services, consent);
  try {
    return await confirmAndWrite(services, change, consent);
  } catch (error) {
    const { address } = change.wiki;
    if (!(error instanceof RemoteError) || address.kind !== 'github') throw error;
    const fixes = {
      missing: howToCreateWiki(address),
      denied: `The token needs write access to ${address.repo} (in GitHub Actions, contents: write).`,
      unreachable: 'Try again.',
    };
    throw new UserError(`${error.message}. ${fixes[error.fault]}`);
  }
}

/** Such as `Capture 2 pages`, then where they came from and their paths. */
export function commitMessage(subject: string, source: string, edits: PageEdit[]): string {
  const paths = edits.map(({ path }) => `- ${path}`);
  return [subject, '', `Written by planwerk-agent from ${oneLine(source)}:`, ...paths].join('\n');
}

async function confirmAndWrite(services: Services, change: WikiChange, consent: Consent): Promise<ChangeOutcome> {
  const { log, progress, signal } = services;
  const { wiki, edits, describe } = change;
  progress.stage(`Checking ${wiki.label}`);
  const copy = await openCopy(services, wiki.address);
  const plan = await planEdits('clone' in copy ? await fetchHead(copy.clone) : copy.state, edits);
  logSkipped(services, plan.skipped);
  for (const warning of plan.warnings) log.warn(warning);
  const grant = plan.changes.length > 0 ? await requestGrant(services, wiki.label, plan.changes, consent) : undefined;
  if (!grant) {
    log.info(`${wiki.label} ${plan.unchanged.length === edits.length ? 'is up to date' : 'was not changed'}.`);
    return { settled: plan.unchanged, skipped: plan.skipped };
  }
  progress.stage(`Writing to ${wiki.label}`);
  const written = await writeWiki(grant, copy, describe, signal);
  logSkipped(services, written.skipped);
  log.info(summaryOf(wiki.label, written));
  return {
    settled: [...plan.unchanged, ...written.unchanged, ...written.changes.map(({ edit }) => edit)],
    skipped: [...plan.skipped, ...written.skipped],
  };
}

function logSkipped({ log }: Services, skipped: Skip[]): void {
  for (const { edit, reason } of skipped) log.info(oneLine(`Skipped ${edit.path} — ${reason}`));
}

function summaryOf(label: string, { changes, commit }: Written): string {
  if (changes.length === 0) return `${label} was not changed.`;
  const pages = plural(changes.length, 'page');
  const onlyDeletes = changes.every(({ edit }) => edit.content === undefined);
  const done = onlyDeletes ? `Deleted ${pages} from` : `${commit ? 'Pushed' : 'Wrote'} ${pages} to`;
  return `${done} ${label} (${commit?.slice(0, 7) ?? 'not committed'}).`;
}
