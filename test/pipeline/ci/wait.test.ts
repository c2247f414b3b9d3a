import { expect } from 'vitest';
import { ChecksReader } from '../../../src/github/checks.ts';
import { GitHub } from '../../../src/github/client.ts';
import { githubHost } from '../../../src/github/host.ts';
import { listRequiredChecks } from '../../../src/github/required-checks.ts';
import { Expectations } from '../../../src/pipeline/ci/expectations.ts';
import { waitForChecks } from '../../../src/pipeline/ci/wait.ts';
import { test } from '../../support/world.ts';
import { openPull } from '../../support-tests/client.ts';

const quiet = new Proxy({}, { get: () => () => {} }) as never;
const pass = { conclusion: 'success' };
const fail = { conclusion: 'failure' };

async function wait(world, pull, options = {}, log = quiet) {
  const { signal } = new AbortController();
  const token = { value: world.env.GH_TOKEN, source: 'GH_TOKEN' } as never;
  const client = new GitHub({ host: githubHost(world.env), token, version: '0', log: quiet, signal });
  const repo = { owner: 'acme', name: 'shop' };
  const required = await listRequiredChecks(client, repo, 'main');
  world.github.clearLog();
  const reader = new ChecksReader(client, { repo, number: pull.number });
  const watched = {
    reader,
    expectations: new Expectations(required),
    isTip: async (sha) => sha === pull.repo.sha('feature'),
  };
  return waitForChecks({ signal, progress: quiet, log }, watched, {
    interval: 5,
    checksGrace: 0,
    checksTimeout: 20_000,
    ...options,
  });
}

/** Runs as the pull request is read for the nth time. */
function atLook(github, nth, run) {
  let looks = 0;
  github.inject({ path: /pulls\/1$/, where: () => ++looks === nth }, { run });
}

test.for([
  ['nothing', 'no-checks', () => {}],
  ['only skipped jobs', 'no-checks', (add) => add('a', { conclusion: 'skipped' })],
  ['a status alone', 'green', (_, checks, sha) => checks.status(sha, 'a', 'success')],
  ['a failed status beside a pass', 'red', (add, checks, sha) => [add('a', pass), checks.status(sha, 'b', 'failure')]],
  ['a re-run that passed', 'green', (add) => [add('a', fail), add('a', pass)]],
  ['one name in two workflows', 'red', (add) => [add('a', fail), add('a', { ...pass, workflow: 'b.yml' })]],
  [
    'a failure on the second page',
    'red',
    (add) => Array.from({ length: 120 }, (_, n) => add(`j${n}`, n ? pass : fail)),
  ],
  ['a cancelled job', 'infrastructure', (add) => [add('a', pass), add('b', { conclusion: 'cancelled' })]],
  ['a job that a failure cancelled', 'red', (add) => [add('a', fail), add('b', { conclusion: 'cancelled' })]],
  [
    'a run that a newer one replaced',
    'green',
    (add, checks, sha) => [add('old', { conclusion: 'cancelled' }), checks.workflowRun(sha), add('a', pass)],
  ],
  [
    'a workflow that could not start',
    'infrastructure',
    (add, checks, sha) => [add('a', pass), checks.workflowRun(sha, { workflow: 'b.yml', state: 'startup_failure' })],
  ],
  ['a run to approve', 'awaiting-approval', (_, checks, sha) => checks.workflowRun(sha, { state: 'action_required' })],
])('%s: %s', async ([, state, arrange], { world, github }) => {
  const pull = openPull(github);
  const { checks } = pull.repo;
  arrange((name, options) => checks.add(pull.headSha, name, options), checks, pull.headSha);

  expect((await wait(world, pull)).state).toBe(state);
});

test('a check that registers late is not missed', async ({ world, github }) => {
  const pull = openPull(github);
  pull.repo.checks.add(pull.headSha, 'quick', pass);
  atLook(github, 2, () => pull.repo.checks.add(pull.headSha, 'late', fail));

  expect(await wait(world, pull)).toMatchObject({ state: 'red', failed: [{ name: 'late' }] });
});

test.for([false, true])(
  'a required check is waited for, and named (ruleset: %s)',
  async (ruleset, { world, github }) => {
    const pull = openPull(github);
    pull.repo.protect('main', { checks: ['quick', 'late'], ruleset });
    pull.repo.checks.add(pull.headSha, 'quick', pass);
    expect(await wait(world, pull)).toMatchObject({
      state: 'no-checks',
      reason: expect.stringContaining(': late (expected).'),
    });
    atLook(github, 5, () => pull.repo.checks.add(pull.headSha, 'late', fail));
    const said = [];

    const result = await wait(world, pull, { checksGrace: 60_000 }, { info: (line) => said.push(line) } as never);

    expect(result).toMatchObject({ state: 'red', failed: [{ name: 'late' }] });
    expect(said).toEqual([`${pull.headSha.slice(0, 7)} waits for late (expected).`]);
  },
);

test('a workflow between two jobs is waited for, up to the limit', async ({ world, github }) => {
  const pull = openPull(github);
  pull.repo.checks.workflowRun(pull.headSha, { state: 'in_progress' });
  pull.repo.checks.add(pull.headSha, 'build', pass);

  const { state, reason } = await wait(world, pull, { checksTimeout: 100 });

  expect([state, reason]).toEqual(['timed-out', expect.stringContaining('workflow ci (in progress)')]);
});

test('green checks of the previous head do not count, even while the API names it', async ({ world, github }) => {
  const pull = openPull(github);
  pull.repo.checks.add(pull.headSha, 'a', pass);
  const stale = { state: 'open', head: { sha: pull.headSha } };
  github.inject({ path: /pulls\/1$/ }, { status: 200, body: stale, times: 4 });
  const sha = pull.repo.commit('feature', { 'b.txt': 'b\n' });
  pull.repo.checks.add(sha, 'a', fail);

  expect(await wait(world, pull)).toMatchObject({ state: 'red', sha });
});

test('a conflict with the base is named', async ({ world, github }) => {
  const pull = openPull(github);
  pull.repo.commit('main', { 'a.txt': 'other\n' });

  expect((await wait(world, pull, { checksGrace: 60_000 })).state).toBe('conflict');
});

test('an unchanged look is all 304, and closing ends the wait', async ({ world, github }) => {
  const pull = openPull(github);
  pull.repo.checks.add(pull.headSha, 'slow');
  atLook(github, 4, () => pull.close());

  expect((await wait(world, pull)).state).toBe('closed');
  expect(github.log.slice(8, 12).map(({ status }) => status)).toEqual([304, 304, 304, 304]);
});

test('a token that cannot read Actions or the rules still sees the checks', async ({ world, github }) => {
  const pull = openPull(github);
  pull.repo.checks.add(pull.headSha, 'a', pass);
  github.inject({ path: /\/(actions|branches)\// }, { status: 403, times: Infinity });

  expect((await wait(world, pull)).state).toBe('green');
});

test('a short outage does not end the wait', async ({ world, github }) => {
  const pull = openPull(github);
  pull.repo.checks.add(pull.headSha, 'a', pass);
  github.inject({ path: '/check-runs' }, { status: 503, times: 4 });

  expect((await wait(world, pull)).state).toBe('green');
});
