// The verification commands. The host runs them, so no session's word is taken for their outcome.

import { isOneSessionsFault } from '../../claude/errors.ts';
import { section } from '../../claude/prompt.ts';
import { delimit } from '../../core/template.ts';
import { oneLine, truncate } from '../../core/text.ts';
import { EDIT_ANSWER } from '../../pipeline/change/answer.ts';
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
  const recorded = checks?.results.map(({ command }) => command);
  return checks?.tree === (await job.branch.tree()) && JSON.stringify(recorded) === JSON.stringify(commandsOf(job));
}

export async function runChecks(job: Job): Promise<Ran[]> {
  const { services, editor, progress } = job;
  const ran: Ran[] = [];
  // The exit codes must be those of the commit, not of what a session left lying around.
  if (commandsOf(job).length > 0) {
    await editor.work.removeIgnored();
    await editor.setUp();
  }
  for (const command of commandsOf(job)) {
    services.progress.stage(`Running ${truncate(oneLine(command), 80)}`);
    const { exitCode, timedOut, output } = await editor.run(command);
    const check = { command, exitCode, timedOut };
    if (fails(check))
      services.log.warn(`\`${oneLine(command)}\` exited with ${outcomeOf(check)}:\n${output.slice(-1500).trim()}`);
    ran.push({ ...check, output });
  }
  progress.checks = { tree: await job.branch.tree(), results: ran.map(({ output: _, ...check }) => check) };
  return ran;
}

function commandsOf({ plan, progress, editor }: Job): string[] {
  const { test } = editor.host.project;
  return [...new Set([...(plan?.commands.length ? plan.commands : progress.commands), ...(test ? [test] : [])])];
}

/** False when another try would meet the same files. */
async function repair(job: Job, failed: Ran[]): Promise<boolean> {
  job.services.progress.stage('Repairing');
  const before = await job.branch.tree();
  const failures = failed.map((check) =>
    delimit('failed_command', check.output || '(no output)', { command: check.command, exit_code: outcomeOf(check) }),
  );
  try {
    const spec = { pass: 'repair-checks', schema: EDIT_ANSWER, tier: job.tiers.code };
    const { answer, commits } = await change(job, spec, [...failures, task]);
    addConcerns(job, commits.length > 0 ? answer.concerns : [answer.summary, ...answer.concerns]);
  } catch (error) {
    if (!isOneSessionsFault(error)) throw error;
    await job.editor.work.discard();
    addConcerns(job, [`The repair of a failing command failed: ${error.message}`]);
  }
  // The whole diff cannot show that a test of this branch was dropped to make a command pass.
  const lost = guardedChanges(await job.editor.work.changes(before)).filter(({ kind }) => kind === 'deleted-test');
  job.progress.guarded = [...job.progress.guarded, ...lost].slice(0, MAX_GUARDED);
  await checkpoint(job, 'A verification command failed, and is being repaired.');
  return (await job.branch.tree()) !== before;
}
