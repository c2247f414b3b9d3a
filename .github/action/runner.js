// How a step talks to the Actions runner. These scripts run before anything is built, so they import only Node's modules.
import { randomUUID } from 'node:crypto';
import { appendFileSync, readFileSync } from 'node:fs';

/** GitHub drops a summary of over 1 MiB. */
const MAX_SUMMARY_BYTES = 1_000_000;

/** Ends the step with its message and no stack. */
export class StepError extends Error {}

/** Runs a step, which resolves to its exit code if that is not 0. */
export async function runStep(step) {
  try {
    process.exitCode = (await step()) ?? 0;
  } catch (error) {
    if (!(error instanceof StepError)) throw error;
    annotate('error', error.message);
    process.exitCode = 1;
  }
}

export function input(name) {
  return (process.env[`INPUT_${name.toUpperCase().replaceAll('-', '_')}`] ?? '').trim();
}

/** Takes the same words as the command line's switches. Empty is false. */
export function isOn(name) {
  const value = input(name);
  if (/^(1|t|true|yes|on)$/i.test(value)) return true;
  if (/^(|0|f|false|no|off)$/i.test(value)) return false;
  throw new StepError(`The input ${name} must be true or false, not "${value}".`);
}

export function annotate(level, message) {
  console.log(`::${level}::${message.replace(/[%\r\n]/g, encodeURIComponent)}`);
}

/** Nothing that is printed meanwhile can be a workflow command. */
export async function withoutCommands(action) {
  const token = randomUUID();
  console.log(`::stop-commands::${token}`);
  try {
    return await action();
  } finally {
    console.log(`\n::${token}::`);
  }
}

export function setOutputs(outputs) {
  const end = randomUUID();
  const entries = Object.entries(outputs).map(([name, value]) => `${name}<<${end}\n${value}\n${end}\n`);
  appendFileSync(process.env.GITHUB_OUTPUT, entries.join(''));
}

export function writeSummary(markdown) {
  const bytes = Buffer.from(markdown);
  const shown =
    bytes.length <= MAX_SUMMARY_BYTES
      ? markdown
      : `> [!NOTE]\n> This summary is cut short at 1 MB.\n\n${bytes.subarray(0, bytes.lastIndexOf('\n', MAX_SUMMARY_BYTES))}\n`;
  appendFileSync(process.env.GITHUB_STEP_SUMMARY, shown);
}

/** Why this run has neither the repository's secrets nor a token that writes, if it is such a run. */
export function restriction() {
  const { GITHUB_EVENT_NAME, GITHUB_EVENT_PATH, GITHUB_REPOSITORY, GITHUB_ACTOR } = process.env;
  if (GITHUB_EVENT_NAME !== 'pull_request') return undefined;
  const head = JSON.parse(readFileSync(GITHUB_EVENT_PATH, 'utf8')).pull_request.head.repo?.full_name;
  if (head === GITHUB_REPOSITORY && GITHUB_ACTOR !== 'dependabot[bot]') return undefined;
  const origin = head === GITHUB_REPOSITORY ? 'Dependabot' : 'a fork';
  return `This pull request comes from ${origin}, so GitHub gives its pull_request run a read-only token and none of your Actions secrets. Review it from workflow_dispatch or pull_request_target, as docs/ci.md of planwerk-agent shows.`;
}
