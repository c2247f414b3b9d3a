// Runs `planwerk-agent review` with the action's inputs.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { input, isOn, StepError, withoutCommands } from './runner.js';

const BUILT = fileURLToPath(new URL('../../bin/planwerk-agent.cjs', import.meta.url));
/** Inputs that are named like their flags. An empty one leaves the choice to the config file. */
const FLAGS = ['wiki', 'min-severity', 'max-findings', 'structure-model', 'structure-effort'];

/** Resolves to `{code, stdout, stderr}`, with the code null after a signal. `quiet` keeps its output out of the log. */
export function review(flags, { quiet = false } = {}) {
  const binary = input('binary-path') ? resolve(input('binary-path')) : BUILT;
  // A script that went through an artifact has lost its permission to execute.
  const [program, ...script] = /\.[cm]?js$/.test(binary) ? [process.execPath, binary] : [binary];
  const args = [...script, 'review', '--log-format=text', ...flags, ...sharedArguments()];
  return quiet ? run(program, args, () => {}) : withoutCommands(() => run(program, args, print));
}

/** Each value is joined to its flag or follows `--`, so none can become a flag. */
function sharedArguments() {
  const local = isOn('local');
  if (!input('pr-ref') && !local) {
    throw new StepError('No pull request started this run, so name one with the input pr-ref.');
  }
  const patterns = input('patterns').split('\n');
  return [
    ...FLAGS.filter(input).map((name) => `--${name}=${input(name)}`),
    ...patterns.filter((source) => source.trim()).map((source) => `--patterns=${source.trim()}`),
    ...(isOn('thorough') ? ['--thorough'] : []),
    // What earlier steps left in the checkout is not reviewed, and nobody is there to be asked about it.
    ...(local ? ['--local', '--force'] : []),
    ...(input('pr-ref') ? ['--', input('pr-ref')] : []),
  ];
}

function environment() {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('INPUT_')));
  if (input('anthropic-api-key')) env.ANTHROPIC_API_KEY = input('anthropic-api-key');
  // Not as a flag, which would have a stranger's code run too.
  if (input('prove')) env.PLANWERK_PROVE = String(isOn('prove'));
  if (input('github-token')) {
    env.GH_TOKEN = input('github-token');
    // On an Enterprise Server these would outrank the input.
    delete env.GH_ENTERPRISE_TOKEN;
    delete env.GITHUB_ENTERPRISE_TOKEN;
  }
  return env;
}

/** Both streams go to stdout, where they stay in order with the commands around them. */
function print(text) {
  process.stdout.write(text);
}

async function run(program, args, show) {
  const child = spawn(program, args, { env: environment(), stdio: ['ignore', 'pipe', 'pipe'] });
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      output[stream] += text;
      show(text);
    });
  }
  // A cancelled job signals only the step's own process.
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => child.kill(signal));
  const [code] = await once(child, 'close').catch((error) => {
    throw new StepError(`The input binary-path names no program that runs: ${error.message}.`);
  });
  return { code, ...output };
}
