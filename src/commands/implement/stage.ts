import { delimit, paragraphs } from '../../core/template.ts';
import { truncate } from '../../core/text.ts';
import { STAGES } from './state.ts';
import { Stop } from './stop.ts';
// What every stage does when it ends, fails or stops the run.

import { isOneSessionsFault } from '../../claude/errors.ts';
import { UserError } from '../../core/errors.ts';
import { keyOf } from '../../core/hash.ts';
import type { Draft } from './comments.ts';
import type { Job } from './job.ts';
import { brief, type Stage } from './state.ts';

/** The record goes first: it names its files, so it counts only once they have arrived. */
export async function checkpoint(job: Job, note: string): Promise<void> {
  const { branch, journal, progress } = job;
  progress.tree = await branch.tree();
  await journal.save(progress, note);
  await branch.save();
  const replayed = await branch.tree();
  if (replayed !== progress.tree) await journal.save(Object.assign(progress, { tree: replayed }), note);
}

export async function finish(job: Job, stage: Stage): Promise<void> {
  job.progress.done = STAGES.filter((each) => each === stage || job.progress.done.includes(each));
  await checkpoint(job, `The ${stage} stage is finished. If the work stops here, run the command again to go on.`);
}

/** Runs a stage that the pull request can do without. If its session fails, the pull request says so. */
export async function attempt(job: Job, stage: Stage, run: (job: Job) => Promise<void>): Promise<void> {
  // A stage that begins anew answers for itself.
  job.progress.unchecked = job.progress.unchecked.filter(
    (each) => each !== stage || (stage === 'review' && job.progress.rounds > 0),
  );
  try {
    await run(job);
  } catch (error) {
    if (!isOneSessionsFault(error)) throw error;
    await job.editor.work.discard();
    job.services.log.warn(`The ${stage} stage failed: ${error.message}`);
    addGap(job, `The ${stage} stage failed: ${error.message}`);
    if (stage === 'verify' || stage === 'review') job.progress.unchecked.push(stage);
  }
  if (stage === 'verify' || stage === 'review') job.progress.checked[stage] = await job.branch.tree();
  await finish(job, stage);
}

const GAPS_OF = {
  verify: /^(The verify stage|Of \d+ criteria)/,
  review: /^(The review stage|Review round|The repairs of review)/,
};

/** Makes each checking stage due again whose files have changed since it ended, whoever changed them. */
export async function lapseChecks({ progress, branch }: Job): Promise<void> {
  const tree = await branch.tree();
  const lapsed = (['verify', 'review'] as const).filter(
    (stage) => progress.done.includes(stage) && progress.checked[stage] !== tree,
  );
  for (const stage of lapsed) {
    progress.done = progress.done.filter((each) => each !== stage);
    progress.unchecked = progress.unchecked.filter((each) => each !== stage);
    progress.gaps = progress.gaps.filter((gap) => !GAPS_OF[stage].test(gap));
    if (stage === 'verify') progress.verification = undefined;
    else Object.assign(progress, { rounds: 0, reviewedAt: undefined, unresolved: [] });
  }
}

export function addConcerns({ progress }: Job, concerns: string[]): void {
  progress.concerns = [...new Set([...progress.concerns, ...brief(concerns)])];
}

export function addGap({ progress }: Job, gap: string): void {
  progress.gaps = [...new Set([...progress.gaps, ...brief([gap])])];
}

/** What the pull request will say of the work, for a session that may make it untrue. */
export function accountBlocks({ progress }: Job): string {
  const numbered = progress.concerns.map((concern, index) => `${index + 1}. ${concern}`);
  return paragraphs(delimit('pull_request_summary', progress.summary), delimit('open_concerns', numbered.join('\n')));
}

export function amendAccount(
  { progress }: Job,
  answer: { concerns_settled?: number[]; pull_request_summary?: string },
): void {
  progress.concerns = progress.concerns.filter((_, index) => !answer.concerns_settled?.includes(index + 1));
  progress.summary = truncate(answer.pull_request_summary?.trim() ?? '', 3000) || progress.summary;
}

/** Posts a stage's report, or replaces the one from an earlier try at that stage. A failure only warns. */
export async function report(job: Job, draft: Omit<Draft, 'markers'>, marker?: string): Promise<void> {
  if (job.options.noReportComment) return;
  const { fingerprint, branch } = job.journal.state;
  const round = draft.kind === 'review' ? job.progress.rounds : 0;
  const key = `<!-- planwerk-agent:report ${keyOf([fingerprint, branch, round])} -->`;
  const model = draft.model ?? job.models.setup.tiers.main.model;
  await orWarn(job, job.comments?.put({ ...draft, model, markers: marker ? [key, marker] : [key] }, key));
}

export async function orWarn({ services }: Job, write: Promise<unknown> | undefined): Promise<void> {
  await write?.catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    services.log.warn(error.message);
  });
}

/** Saves the commits that exist, and says what happened and what is missing. */
export async function recordStop(job: Job, error: UserError): Promise<string> {
  const { branch, situation, progress } = job;
  const sentence = error.message.replace(/^./, (first) => first.toUpperCase()).replace(/(?<![.?])$/, '.');
  const missing = [
    ...job.stages.filter((stage) => !progress.done.includes(stage)),
    ...(situation.pull || !situation.github ? [] : ['pull request']),
  ];
  const parts = [sentence];
  try {
    await job.editor.work.discard();
    // Folding may take the recorded files off the branch. The stage that stopped has no part in this record.
    const [recorded] = job.journal.state.progress;
    if (recorded) await job.journal.save({ ...recorded, tree: await branch.tree() }, sentence);
    await branch.save();
    if (await branch.hasCommits())
      parts.push(`The commits so far are on ${situation.checkout ? 'your branch ' : ''}${situation.branch}.`);
  } catch (failure) {
    if (!(failure instanceof UserError)) throw failure;
    await job.editor.unfinished.keepFinished();
    if (failure.message !== error.message) parts.push(failure.message);
  }
  if (error instanceof Stop && error.state === 'needs-context')
    parts.push(`Answer ${situation.issue ? 'on the issue or ' : ''}with --note, and run again.`);
  if (missing.length > 0) parts.push(`Still missing: ${missing.join(', ')}.`);
  const reason = parts.join(' ');
  await orWarn(job, job.journal.write(reason));
  return reason;
}
