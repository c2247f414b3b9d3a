import { repairAnswer } from './answers.ts';
import { accountBlocks, amendAccount } from './stage.ts';
import { brief, type Correction } from './state.ts';
// The verification commands. The host runs them, so no session's word is taken for their outcome.

import { isOneSessionsFault } from '../../claude/errors.ts';
import { section } from '../../claude/prompt.ts';
import { delimit } from '../../core/template.ts';
import { oneLine, truncate } from '../../core/text.ts';
import { guardedChanges } from '../../pipeline/change/guarded.ts';
import { change, type Job } from './job.ts';
import editingPrompt from './prompts/editing.md';
import { addConcerns, checkpoint } from './stage.ts';
import type { Check } from './state.ts';

const task = section(editingPrompt, 'repair');

const MAX_REPAIRS = 2;
const MAX_GUARDED = 15;

type Ran = Check & { output?: string };

export function fails({ exitCode, timedOut }: Check): boolean {
  return exitCode !== 0 || timedOut;
}

export function outcomeOf({ exitCode, timedOut }: Check): string {
  return timedOut ? `${exitCode} (timed out)` : `${exitCode}`;
}

/** Runs the commands unless they passed on these very files, and has a failure repaired. */
export async function passChecks(job: Job): Promise<boolean> {
  if ((await areCurrent(job)) && !job.progress.checks?.results.some(fails)) return true;
  for (let repairs = 0; ; repairs++) {
    const failed = (await runChecks(job)).filter(fails);
    if (failed.length === 0) return true;
    if (repairs === MAX_REPAIRS || !(await repair(job, failed))) return false;
  }
}

/** Whether the recorded exit codes are those of today's commands on today's files. */
export async function areCurrent(job: Job): Promise<boolean> {
  const { checks } = job.progress;
  const recorded = checks?.results.map(({ command, replaces }) => replaces ?? command);
  return checks?.tree === (await job.branch.tree()) && JSON.stringify(recorded) === JSON.stringify(commandsOf(job));
}

export async function runChecks(job: Job): Promise<Ran[]> {
  const { editor, progress } = job;
  const ran: Ran[] = [];
  // The exit codes must be those of the commit, not of what a session left lying around.
  if (commandsOf(job).length > 0) {
    await editor.work.removeIgnored();
    await editor.setUp();
  }
  for (const command of commandsOf(job)) {
    const planned = await runCheck(job, command);
    const isCorrectable = fails(planned) && command !== editor.host.project.test;
    const correction = isCorrectable ? progress.corrections.find((each) => each.command === command) : undefined;
    ran.push(correction ? { ...(await runCheck(job, correction.instead)), replaces: command } : planned);
  }
  progress.checks = { tree: await job.branch.tree(), results: ran.map(({ output: _, ...check }) => check) };
  return ran;
}

async function runCheck({ services, editor }: Job, command: string): Promise<Ran> {
  services.progress.stage(`Running ${truncate(oneLine(command), 80)}`);
  const { exitCode, timedOut, output } = await editor.run(command);
  const check = { command, exitCode, timedOut };
  if (fails(check))
    services.log.warn(`\`${oneLine(command)}\` exited with ${outcomeOf(check)}:\n${output.slice(-1500).trim()}`);
  return { ...check, output };
}

/** A session may name the planned command or an earlier correction of it. Whether any was new. */
export function addCorrections(job: Job, proposed: Correction[] = []): boolean {
  const { progress } = job;
  const before = JSON.stringify(progress.corrections.map(({ instead }) => instead));
  for (const { command: named, instead, reason } of proposed) {
    const command = progress.corrections.find((each) => each.instead === named.trim())?.command ?? named.trim();
    if (!commandsOf(job).includes(command) || instead === command) continue;
    const others = progress.corrections.filter((each) => each.command !== command);
    progress.corrections = [...others, { command, instead, reason: truncate(reason, 300) }];
  }
  return JSON.stringify(progress.corrections.map(({ instead }) => instead)) !== before;
}

function commandsOf({ plan, progress, editor }: Job): string[] {
  const { test } = editor.host.project;
  return [...new Set([...(plan?.commands.length ? plan.commands : progress.commands), ...(test ? [test] : [])])];
}

/** False when another try would meet the same files and commands. */
async function repair(job: Job, failed: Ran[]): Promise<boolean> {
  job.services.progress.stage('Repairing');
  const before = await job.branch.tree();
  const failures = failed.map((check) =>
    delimit('failed_command', check.output || '(no output)', { command: check.command, exit_code: outcomeOf(check) }),
  );
  const explain = (concerns: string[]): void =>
    void Object.assign(job.progress.checks ?? {}, { concerns: brief(concerns) });
  let corrected = false;
  try {
    const spec = { pass: 'repair-checks', schema: repairAnswer, tier: job.tiers.code };
    const { answer, commits } = await change(job, spec, [accountBlocks(job), ...failures, task]);
    amendAccount(job, answer);
    corrected = addCorrections(job, answer.corrected_commands);
    if (commits.length > 0) addConcerns(job, answer.concerns);
    else explain([answer.summary, ...answer.concerns]);
  } catch (error) {
    if (!isOneSessionsFault(error)) throw error;
    await job.editor.work.discard();
    explain([`The repair of a failing command failed: ${error.message}`]);
  }
  // The whole diff cannot show that a test of this branch was dropped to make a command pass.
  const lost = guardedChanges(await job.editor.work.changes(before)).filter(({ kind }) => kind === 'deleted-test');
  job.progress.guarded = [...job.progress.guarded, ...lost].slice(0, MAX_GUARDED);
  await checkpoint(job, 'A verification command failed, and is being repaired.');
  return corrected || (await job.branch.tree()) !== before;
}
