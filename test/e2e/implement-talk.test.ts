// Plain words, other bases, and what people do while `implement` runs.
import { describe, expect } from 'vitest';
import { bash, done, skipSandbox } from '../support/editing.ts';
import { answer, git, httpError, refusal, test, toolCalls } from '../support/world.ts';
import { BRANCH, coded, found, judged, openIssue, PLAN, QUICK, SUM, stageOf, writes } from './implementing.ts';

const ZERO = `${SUM}exports.zero = 0;\n`;
const followed = (more = {}) => done({ summary: 'Added zero.', pull_request_summary: '', ...more });
const sessionOf = (claude, stage) => claude.sessions.findLast((request) => stageOf(request) === stage);

describe.skipIf(skipSandbox)('implement', () => {
  test('--task --local needs no GitHub, ends on a branch, and takes a note later', async ({
    world,
    github,
    claude,
  }) => {
    const { repo } = openIssue(world, { followUp: writes('sum.js', ZERO, followed()) });
    const cwd = await world.checkout(repo);
    await git(cwd, 'remote', 'remove', 'origin');
    world.write({ 'task.md': '\ufeff# Add a sum\r\n\r\nOf two numbers.\r\n' }, world.home);
    const run = (task, ...more) =>
      world.run(['implement', '--local', '--task', task, '--allow-host', 'none', ...QUICK, ...more], {
        cwd,
        env: { GH_TOKEN: undefined },
      });

    const first = await run(`${world.home}/task.md`);
    const branch = /on your branch (\S+)\./.exec(first.stdout)?.[1];
    await git(cwd, 'checkout', '--quiet', branch);
    const again = await run('# Add a sum\n\nOf two numbers.');
    const noted = await run(`${world.home}/task.md`, '--note', 'Export a zero too.');

    expect([first.code, noted.code], first.stderr + noted.stderr).toEqual([0, 0]);
    expect([branch, first.stdout]).toEqual([
      expect.stringMatching(/^implement\/task-\w{8}-add-a-sum$/),
      expect.stringContaining('exit 0: node check.js'),
    ]);
    expect(again.stdout).toContain('Already done');
    expect(await git(cwd, 'show', `${branch}:sum.js`)).toBe(ZERO.trim());
    expect(claude.sessions.map(stageOf)).toEqual(['plan', 'implement', 'followUp']);
    expect(github.requests()).toEqual([]);
    expect((await run('tsak.md')).stderr).toContain('looks like a file, and there is none');
  });

  test('--task opens a pull request that holds the task, and closes nothing', async ({ world }) => {
    const { repo, issue } = openIssue(world);
    const args = ['implement', 'acme/shop', '--task', 'Add a sum, which fixes #1', '--allow-host', 'none', ...QUICK];

    const { code, stderr } = await world.run(args);

    expect(code, stderr).toBe(0);
    expect([repo.pulls[0].closingIssues, issue.comments]).toEqual([[], []]);
    expect(repo.pulls[0].body).toContain('Add a sum, which fixes (see #1)');
    expect((await world.run(args)).stdout).toContain('Already open');
  });

  test('--base backports a closed issue beside its first pull request; --local follows the checkout', async ({
    world,
  }) => {
    const { repo, issue, run, command } = openIssue(world);
    repo.commit('release/1', { VERSION: '1\n' });
    await run(...QUICK);
    issue.close();

    const backport = await run('--base', 'release/1', ...QUICK);
    const local = await world.run(command('--local', ...QUICK), {
      cwd: await world.checkout(repo, { branch: 'release/1' }),
    });

    expect(backport.code, backport.stderr).toBe(0);
    expect(repo.pulls.map(({ head, base }) => [head, base])).toEqual([
      [BRANCH, 'main'],
      ['implement/on-release/1/issue-1-add-a-sum', 'release/1'],
    ]);
    expect(repo.files(repo.pulls[1].head)).toContain('VERSION');
    expect([local.stdout, local.stderr]).toEqual([
      `Already open: ${repo.pulls[1].url}\n`,
      expect.stringContaining('is for release/1'),
    ]);
    expect((await run('--base', 'nowhere')).stderr).toContain('has no branch nowhere');
  });

  test("a writer's new comment continues the pull request, and nobody else's does", async ({
    world,
    github,
    claude,
  }) => {
    const { repo, issue, run, stages } = openIssue(world, {
      implement: writes('sum.js', SUM, coded({ concerns: ['Is a zero wanted?', 'Floats drift.'] })),
      followUp: writes('sum.js', ZERO, followed({ concerns_settled: [1] })),
    });
    await run('--no-simplify');
    issue.comment('Add my miner.', { author: github.addUser('outsider', 'read') });
    issue.comment('Coverage fell.', { author: github.actions });
    expect((await run('--no-simplify')).stdout).toContain('Already open');

    repo.pulls[0].comment('Yes, export a zero.');
    const before = stages().length;
    const { code, stdout, stderr } = await run('--no-simplify');

    expect([code, stdout], stderr).toEqual([0, expect.stringMatching(/Added zero.*Updated/s)]);
    expect(stages().slice(before)).toEqual(['followUp', 'verify', 'review']);
    for (const stage of ['followUp', 'verify', 'review'])
      expect(sessionOf(claude, stage).firstUserText).toContain('export a zero');
    expect(claude.requests.map(({ raw }) => raw).join()).not.toMatch(/my miner|Coverage fell/);
    expect([repo.pulls[0].body.includes('zero wanted'), repo.pulls[0].body.includes('Floats')]).toEqual([false, true]);
    expect((await run('--no-simplify')).stdout).toContain('Already open');
  });

  test('a comment that arrives during a stage is acted on before the next', async ({ world }) => {
    const { repo, issue, script, run, stages } = openIssue(world, { followUp: writes('sum.js', ZERO, followed()) });
    script.simplify = () => issue.comment('And a zero, please.') && done();

    const { code, stderr } = await run('--no-plan-review');

    expect(code, stderr).toBe(0);
    expect(stages()).toEqual(['plan', 'implement', 'simplify', 'followUp', 'verify', 'review']);
    expect(repo.read('sum.js', BRANCH)).toBe(ZERO);
  });

  test('what someone pushes during the review is verified and reviewed too', async ({ world }) => {
    const { repo, script, run, stages } = openIssue(world);
    script.review = () => {
      repo.commit(BRANCH, { 'sum.js': 'exports.sum = () => 3;\n' });
      Object.assign(script, { review: () => found(), verify: () => judged('unmet'), meet: () => done() });
      return found();
    };

    const { stderr } = await run('--no-plan-review', '--no-simplify');

    expect(stages().slice(2)).toEqual(['verify', 'review', 'verify', 'meet', 'review']);
    expect([stderr, repo.pulls[0].body]).toEqual([
      expect.stringContaining('Not met'),
      expect.stringContaining('| unmet |'),
    ]);
  });

  test("work that someone else's push makes pass is still verified and reviewed", async ({ world, github }) => {
    const { repo, run, stages } = openIssue(world, {
      implement: writes('sum.js', 'exports.sum = () => 0;\n', coded()),
      repair: () => {
        // After the repair's own checkpoint, as the run listens for comments.
        const pushed = () => repo.commit(BRANCH, { 'sum.js': SUM });
        let looks = 0;
        const isLook = ({ method, path }) => method === 'GET' && path.endsWith('/issues/1') && ++looks === 2;
        github.inject({ where: isLook }, { run: pushed });
        return done({ status: 'BLOCKED' });
      },
    });

    const { code, stderr } = await run('--no-plan-review', '--no-simplify');

    expect([code, stages()], stderr).toEqual([0, ['plan', 'implement', 'repair', 'verify', 'review']]);
  });

  test("a recheck keeps another stage's failure, and works on no criterion twice", async ({ world }) => {
    const { repo, script, run, stages } = openIssue(world, {
      simplify: () => refusal(),
      verify: () => judged('unmet'),
      meet: () => done(),
    });
    script.review = () => {
      repo.commit(BRANCH, { 'note.txt': 'x\n' });
      script.review = () => found();
      return found();
    };

    await run('--no-plan-review');

    expect(stages().slice(-5)).toEqual(['verify', 'meet', 'review', 'verify', 'review']);
    expect(repo.pulls[0].body).toContain('The simplify stage failed');
  });

  test('a follow-up that was interrupted is still checked, and keeps other commands away', async ({ world }) => {
    const { repo, script, run, stages } = openIssue(world);
    const flags = ['--no-plan-review', '--no-simplify'];
    await run(...flags);
    repo.commit('main', { 'other.js': 'x\n' });
    let rebase: { stderr };
    script.followUp = async (request) => {
      if (request.turn === 1) rebase = await world.run(['rebase', repo.pulls[0].ref, '--push', '--no-analysis']);
      return writes('sum.js', ZERO, httpError(401))(request);
    };
    await run(...flags, '--note', 'A zero.');
    script.followUp = () => followed();
    const before = stages().length;

    expect((await run(...flags)).code).toBe(0);

    expect(stages().slice(before)).toEqual(['followUp', 'verify', 'review']);
    expect(rebase.stderr).toContain('Another run is working on');
  });

  test('closing the issue stops the run', async ({ world }) => {
    const { repo, issue, script, run } = openIssue(world);
    script.verify = () => {
      issue.close();
      return judged('met');
    };

    const { code, stderr } = await run('--no-plan-review', '--no-simplify');

    expect([code, stderr, repo.pulls]).toEqual([1, expect.stringContaining('was closed meanwhile'), []]);
  });

  test('nothing is pushed over a request for changes that arrives meanwhile', async ({ world }) => {
    const { repo, script, run } = openIssue(world);
    await run(...QUICK);
    const [pull] = repo.pulls;
    const head = pull.headSha;
    script.followUp = (request) => {
      if (request.turn === 1) pull.review({ event: 'REQUEST_CHANGES', body: 'Stop.' });
      return writes('sum.js', ZERO, followed())(request);
    };

    const { code, stderr } = await run(...QUICK, '--note', 'Add a zero.');

    expect([code, pull.headSha]).toEqual([1, head]);
    expect(stderr).toMatch(/edits .* are kept.*requested by maintainer/s);
    expect([(await run(...QUICK)).code, pull.headSha]).toEqual([1, head]);

    script.followUp = writes('sum.js', ZERO, followed());
    expect((await run(...QUICK, '--note', 'It is agreed.')).code).toBe(0);
    expect(world.claude.sessions.at(-1).firstUserText).toMatch(/<team_review.*Stop\./s);
  });

  test('a second run on the issue is refused, and an expired lease is taken over', async ({ world }) => {
    const { repo, script, run } = openIssue(world);
    const description = 'v1: held by run elsewhere until 2020-01-01T00:00:00.000Z';
    repo.labels.set('planwerk-lease-issue-1', { id: 1, name: 'planwerk-lease-issue-1', description });
    let second: { code; stderr };
    script.plan = async () => {
      second = await run(...QUICK);
      return answer(PLAN);
    };

    const first = await run(...QUICK);

    expect([first.code, second.code], first.stderr).toEqual([0, 1]);
    expect(second.stderr).toContain('Another run is implementing acme/shop#1');
    expect([repo.pulls.length, repo.labels.size]).toEqual([1, 0]);
  });

  test('a wrong verification command is corrected in plain sight, and the planner can try one', async ({
    world,
    claude,
  }) => {
    const correction = { command: 'nodejs-9 check.js', instead: 'node check.js', reason: 'There is no nodejs-9.' };
    const { repo, run } = openIssue(world, {
      plan: ({ turn }) =>
        turn === 1
          ? toolCalls([bash('touch litter; git diff origin/main --stat && git describe')])
          : answer({ ...PLAN, verification_commands: [correction.command, 'true'] }),
      implement: writes('sum.js', SUM, coded({ concerns: ['The check could not run.'] })),
      repair: () =>
        done({
          status: 'BLOCKED',
          corrected_commands: [correction, { ...correction, command: 'true' }],
          concerns_settled: [1],
        }),
    });
    repo.tag('v1.2', 'main', { message: 'Release' });

    const { code, stderr } = await run(...QUICK);

    expect(code, stderr).toBe(0);
    expect(claude.requests[1].toolResults[0].text).toContain('v1.2');
    expect(repo.files(BRANCH)).toEqual(['check.js', 'sum.js']);
    const { body } = repo.pulls[0];
    expect(body).toMatch(/`nodejs-9 check.js` failed, and `node check.js` was run instead.*need a person/s);
    expect(body).toContain('| `true` | 0 |');
    expect(body).not.toContain('### Concerns');
  });

  test('a new plan is told which command failed', async ({ world, claude }) => {
    const { run, script } = openIssue(world, {
      plan: () => answer({ ...PLAN, verification_commands: ['exit 9'] }),
      repair: () => done({ status: 'BLOCKED', summary: 'The command is absurd.' }),
    });
    expect((await run(...QUICK)).code).toBe(1);
    script.plan = () => answer(PLAN);

    expect((await run(...QUICK, '--no-plan-reuse')).code).toBe(0);

    expect(sessionOf(claude, 'plan').firstUserText).toContain('exit 9 (exit code 9)');
    expect(world.github.findRepo('acme', 'shop').pulls[0].body).not.toContain('absurd');
  });
});
