import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect } from 'vitest';
import { stringify } from 'yaml';
import { parseCommandLine } from '../../src/cli/program.ts';
import { GLOBAL_FLAGS } from '../../src/settings/flag-groups.ts';
import { resolveFlags } from '../../src/settings/resolve.ts';
import { git, test } from '../support/world.ts';
import { load, OURS } from './runner.ts';

const ACTIONLINT = process.env.PLANWERK_TEST_ACTIONLINT;
const ACTIONS = ['action.yml', '.github/action/setup/action.yml', '.github/action/audit-summary/action.yml'];
const WORKFLOWS = ['docs/workflows', '.github/workflows'].flatMap((folder) =>
  readdirSync(folder).map((name) => join(folder, name)),
);

const stepsOf = (file) => load(file).runs?.steps ?? Object.values(load(file).jobs).flatMap(({ steps }) => steps);
const scriptsOf = (file) => stepsOf(file).flatMap(({ run }) => run ?? []);

test.for([...ACTIONS, ...WORKFLOWS])('%s puts no expression in a script, and uses only known actions', (file) => {
  expect(scriptsOf(file).filter((script) => script.includes('${{'))).toEqual([]);
  const foreign = stepsOf(file).filter(({ uses }) => uses && !OURS.test(uses));
  for (const { uses } of foreign) expect(uses).toMatch(/^(actions\/[\w/-]+|mamba-org\/setup-micromamba)@v\d/);
});

test.for(WORKFLOWS)('%s grants nothing by default, and each job has a time limit and a queue', (file) => {
  const { permissions, concurrency, jobs } = load(file);
  expect(permissions).toEqual({});
  for (const job of Object.values(jobs)) {
    expect(job['timeout-minutes']).toBeGreaterThan(0);
    expect((job.concurrency ?? concurrency).group).toBeTruthy();
  }
});

test('docs/ci.md lists every input and output', () => {
  const { inputs, outputs } = load('action.yml');
  const page = readFileSync('docs/ci.md', 'utf8');
  expect(Object.keys({ ...inputs, ...outputs }).filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
});

describe('command lines', () => {
  const scripts = WORKFLOWS.flatMap(scriptsOf).join('\n');
  const lines = scripts.match(/planwerk-agent [^\n|\\]*/g).map((line) => line.trim());

  function parse(line) {
    const silent = { write: () => {} };
    const streams = { stdout: silent, stderr: silent };
    const { spec, command, args, commandLine } = parseCommandLine(line.split(' ').slice(1), { version: '0', streams });
    resolveFlags({ ...spec.flags, ...GLOBAL_FLAGS }, { command, commandLine, config: new Map(), env: {} });
    // A mistyped command would be taken for the arguments of the default one.
    expect(args.filter((arg) => !/^"\$\w+"$/.test(arg))).toEqual([]);
  }

  test.for(lines)('%s', (line) => expect(() => parse(line)).not.toThrow());

  test.for(['planwerk-agent ship --yess "$A"', 'planwerk-agent audit --format xml', 'planwerk-agent audti "$A"'])(
    'the check refuses %s',
    (line) => expect(() => parse(line)).toThrow(),
  );
});

// shellcheck has to be in the same folder.
describe.skipIf(!ACTIONLINT)('actionlint', () => {
  const shellcheck = join(dirname(ACTIONLINT ?? ''), 'shellcheck');

  /** With our actions as local ones, it also checks the inputs and outputs that the workflows use. */
  async function lint(world, workflows) {
    await git(world.cwd, 'init', '--quiet');
    for (const file of ACTIONS) cpSync(file, join(world.cwd, file));
    for (const [name, text] of Object.entries(workflows)) {
      const local = text.replace(/REPLACE-ME\/planwerk-agent\/?(\S*)@main/g, './$1');
      world.write({ [`.github/workflows/${name.replaceAll('/', '_')}`]: local });
    }
    return world.spawn([ACTIONLINT, '-shellcheck', shellcheck]).result;
  }

  /** It reads no composite action's steps, so they become a workflow's. */
  function asWorkflow(file) {
    const { inputs = {}, outputs = {}, runs } = load(file);
    const mapped = (object, to) => Object.fromEntries(Object.entries(object).map(([name, value]) => [name, to(value)]));
    const job = { 'runs-on': 'ubuntu-latest', steps: runs.steps };
    if (Object.keys(outputs).length > 0) job.outputs = mapped(outputs, ({ value }) => value);
    return stringify({ on: { workflow_call: { inputs: mapped(inputs, () => ({ type: 'string' })) } }, jobs: { job } });
  }

  test('accepts the workflows and the actions', async ({ world }) => {
    const files = [
      ...WORKFLOWS.map((file) => [file, readFileSync(file, 'utf8')]),
      ...ACTIONS.map((file) => [file, asWorkflow(file)]),
    ];
    expect(await lint(world, Object.fromEntries(files))).toMatchObject({ code: 0, stdout: '', stderr: '' });
    expect(spawnSync(shellcheck, ['.github/action/build.sh'], { encoding: 'utf8' })).toMatchObject({ status: 0 });
  });

  test('refuses a wrong input, a wrong context and a wrong script', async ({ world }) => {
    const { code, stdout } = await lint(world, {
      'input.yml': readFileSync('docs/workflows/review.yml', 'utf8').replace('pr-ref:', 'pr-reff:'),
      'context.yml': asWorkflow('action.yml').replace('inputs.thorough', 'inputs.thorogh'),
      'script.yml': readFileSync('docs/workflows/ship.yml', 'utf8').replace('-- "$ISSUE"', () => '-- $ISSUE'),
    });
    expect(code).toBe(1);
    for (const text of ['input "pr-reff" is not defined', 'property "thorogh" is not defined', 'SC2086']) {
      expect(stdout).toContain(text);
    }
  });
});
