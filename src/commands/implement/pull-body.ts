import { oneLine, plural, truncate } from '../../core/text.ts';
import { withoutDirectives } from '../../git/work/message.ts';
import type { GuardedChange } from '../../pipeline/change/guarded.ts';
import { renderFooter } from '../../report/footer.ts';
import { code, folded, paragraphs, prose, table } from '../../report/markdown-text.ts';
import { fails, outcomeOf } from './checks.ts';
import { bullets, fitBlocks } from './comments.ts';
import type { Job } from './job.ts';
import { brief, type Check, type Progress } from './state.ts';
import { renderVerification } from './verify.ts';

export const PULL_LABEL = 'Opened by';

/** What a reviewer must not miss comes first, since the end is cut if it is too long. */
export function pullBody(job: Job, head: string, guarded: GuardedChange[]): string {
  const { services, progress, situation, editor } = job;
  const checks = progress.checks?.results ?? [];
  const blocks = [
    checks.some(fails) && '> [!CAUTION]\n> This is not done: a verification command fails.',
    prose(progress.summary),
    !situation.issue && folded('The task', prose(truncate(situation.request.body, 8000))),
    renderChecks(checks, head),
    bullets(
      'Corrected commands',
      checks.flatMap((check) => correctionOf(check, progress)),
    ),
    bullets(
      'Changes that need a person',
      brief(
        guarded.map(({ path, what }) => `${code(path)} ${what}`),
        30,
      ),
    ),
    renderReview(progress),
    bullets(
      'Unresolved findings',
      progress.unresolved.map(({ text }) => text),
    ),
    paragraphs(
      '### Acceptance criteria',
      progress.verification ? renderVerification(progress.verification) : 'They were not checked.',
    ),
    bullets('Concerns', concernsOf(progress)),
    bullets('Hosts that the sandbox blocked', brief([...editor.shell.blockedHosts()])),
  ].map((block) => block && withoutDirectives(services.secrets.redact(block)));
  const footer = renderFooter({
    label: PULL_LABEL,
    command: 'implement',
    version: services.version,
    model: job.tiers.code.model,
  });
  return fitBlocks(situation.issue ? `Closes #${situation.issue.ref.number}` : '', blocks, footer);
}

export function concernsOf({ concerns, gaps, checks }: Progress): string[] {
  return [...(checks?.concerns ?? []), ...concerns, ...gaps];
}

function correctionOf({ command, replaces }: Check, { corrections }: Progress): string[] {
  const reason = corrections.find((each) => each.command === replaces)?.reason ?? '';
  return replaces ? [`${code(replaces)} failed, and ${code(command)} was run instead. ${reason}`] : [];
}

function renderChecks(checks: Check[], head: string): string {
  const rows = checks.map((check) => [code(oneLine(check.command)).replaceAll('|', '\\|'), outcomeOf(check)]);
  return paragraphs(
    '### Verification commands',
    rows.length > 0
      ? `Run by planwerk-agent on the files of ${head}:`
      : 'There were no verification commands, so none was run.',
    rows.length > 0 && table(['Command', 'Exit code'], rows),
  );
}

function renderReview({ rounds, fixed, unresolved }: Progress): string {
  const outcome = `${plural(rounds, 'round')}: ${plural(fixed, 'finding')} fixed, ${unresolved.length} unresolved.`;
  return paragraphs('### Review', rounds > 0 ? outcome : 'The change was not reviewed.');
}
