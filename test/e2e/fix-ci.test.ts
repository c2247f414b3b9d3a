// Flakes, late checks, and tokens that see less or expire.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { installApp } from '../support/app.ts';
import { done, test } from '../support/editing.ts';
import { jobLog } from '../support/github/model/checks.ts';
import { FAST, openRedPull, quickCi, RIGHT, repairing } from './red-pull.ts';

const outage = ({ check }) =>
  check('test', { conclusion: 'failure', log: jobLog(['npm error code ECONNRESET', '##[error]Exit 1.']) });
const reruns = (github) => github.requests({ path: '/rerun-failed-jobs' }).length;

test('a job whose log shows a flake is run again, with no model', async ({ world, github, claude }) => {
  const { repo, pull } = openRedPull(github, { ci: outage });
  repo.checks.onRerun = () => ({ conclusion: 'success' });

  const { code, stderr } = await world.run(['fix', pull.ref, ...FAST]);

  expect([code, reruns(github), claude.requests], stderr).toEqual([0, 1, []]);
});

test('a flake that the session finds is run again once, also across runs', async ({ world, github, claude }) => {
  const { pull } = openRedPull(github);
  claude.handle(() => done({ status: 'BLOCKED', flaky: true }));

  const runs = [await world.run(['fix', pull.ref, ...FAST]), await world.run(['fix', pull.ref, ...FAST])];

  expect([...runs.map(({ code }) => code), reruns(github)]).toEqual([1, 1, 1]);
});

test.for(['an earlier head', 'the last merge'])(
  'a late check that %s had is waited for',
  async (where, { world, github, claude }) => {
    const ci = async (run) => {
      quickCi(run);
      if (run.pull.repo.read('sum.js', run.sha) !== RIGHT)
        return where === 'an earlier head' && run.status('e2e', 'success');
      await sleep(2500);
      run.check('e2e', { conclusion: 'cancelled' });
    };
    const { repo, pull } = openRedPull(github, { ci });
    if (where === 'the last merge') {
      const sha = repo.commit('earlier', { 'sum.js': 'old\n' });
      repo.checks.status(sha, 'e2e', 'success');
      Object.assign(repo.openPull({ head: 'earlier' }), { mergeSha: sha }).close();
    }
    claude.handle(repairing());

    const { code, stderr } = await world.run(['fix', pull.ref, ...FAST]);

    expect([code, stderr]).toEqual([1, expect.stringContaining('e2e (cancelled)')]);
  },
);

test('a head on which the failed check never reports is not green', async ({ world, github, claude }) => {
  const ci = (run) =>
    run.pull.repo.read('sum.js', run.sha) === RIGHT ? run.check('lint', { conclusion: 'success' }) : quickCi(run);
  const { pull } = openRedPull(github, { ci });
  claude.handle(repairing());

  const { code, stderr } = await world.run(['fix', pull.ref, ...FAST, '--checks-grace', '300ms']);

  expect([code, stderr]).toEqual([1, expect.stringContaining('test (expected)')]);
});

test("a token that cannot read check runs reads Actions' jobs, and ship finds out first if it can read neither", async ({
  world,
  github,
  claude,
}) => {
  const { repo, pull } = openRedPull(github);
  repo.private = true;
  github.user.fineGrained = true;
  claude.handle(repairing());

  const { code, stderr } = await world.run(['fix', pull.ref, ...FAST]);

  expect([code, claude.sessions[0].firstUserText], stderr).toEqual([0, expect.stringContaining('not ok 1 - adds')]);

  const meta = repo.openIssue({ title: 'Meta' });
  meta.addSubIssue(repo.openIssue({ title: 'One' }));
  github.inject({ path: '/actions/runs' }, { status: 403, times: Infinity });
  const ship = await world.run(['ship', meta.ref, ...FAST]);
  expect([ship.code, ship.stderr, claude.sessions.length]).toEqual([1, expect.stringContaining('"actions: read"'), 1]);
});

test("an App's token is replaced before it expires, for git too", async ({ world, github, claude }) => {
  const { repo, pull } = openRedPull(github);
  claude.handle(async (request) => {
    if (request.turn === 1) await sleep(8500);
    return repairing()(request);
  });
  const app = installApp(github, 8000);
  const env = {
    ...app,
    PLANWERK_APP_PRIVATE_KEY: app.PLANWERK_APP_PRIVATE_KEY.replaceAll('\n', '\\n'),
    GH_TOKEN: undefined,
  };

  const { code, stderr } = await world.run(['fix', pull.ref, ...FAST], { env });

  expect([code, repo.read('sum.js', 'feature')], stderr).toEqual([0, RIGHT]);
  expect(pull.comments[0].author.login).toBe('helper[bot]');
});
