import { describe, expect } from 'vitest';
import { skipSandbox } from '../support/editing.ts';
import type { Running } from '../support/process.ts';
import { answer, stall, test } from '../support/world.ts';
import { BRANCH, coded, openIssue, QUICK, SUM, writes } from './implementing.ts';

const STAGES = ['plan', 'planReview', 'implement', 'simplify', 'verify', 'review', 'capture'];

describe.skipIf(skipSandbox)('implement, run again', () => {
  test.for([
    {
      flags: [],
      comments: ['## Progress Note', '## Implementation Plan', '## Implementation Report', '## Simplification Report'],
    },
    { flags: ['--no-plan-comment', '--no-report-comment'], comments: [] },
  ])(
    'after kill -9 in each stage, repeats that stage alone: $flags',
    { timeout: 240_000 },
    async ({ flags, comments }, { world, github }) => {
      const { repo, script, command, stages, headings, branches, subjects } = openIssue(
        world,
        { simplify: writes('sum.js', `${SUM}\n`), capture: () => answer({ patterns: [], memory: [] }) },
        { wiki: { 'Home.md': '# Home\n' } },
      );
      let running: Running;
      let runs = 0;
      const start = () => {
        running = world.start(command('--wiki', ...flags), {
          env: { PLANWERK_CACHE_DIR: world.dir(`cache-${++runs}`) },
        });
        return running.result;
      };
      const kill = () => void running.killGroup('SIGKILL');
      for (const stage of STAGES) {
        const usual = script[stage];
        script[stage] = () => kill() ?? stall();
        const { signal, stderr } = await start();
        expect(signal, stderr).toBe('SIGKILL');
        script[stage] = usual;
      }
      github.inject({ method: 'POST', path: '/pulls' }, { after: true, status: 502 });
      github.inject({ method: 'GET', path: '/pulls', where: () => repo.pulls.length > 0 }, { hang: true, run: kill });
      expect((await start()).signal).toBe('SIGKILL');

      expect((await start()).code).toBe(0);
      expect(stages()).toEqual(STAGES.flatMap((stage) => [stage, stage]));
      // The correction is not folded, because its target is from an earlier run.
      expect([branches(), subjects(), repo.pulls.length]).toEqual([[BRANCH], ['Write sum.js', 'Write sum.js'], 1]);
      expect(headings().map((heading) => heading.replace(' (issue #1)', ''))).toEqual(comments);
    },
  );

  test.for([
    { arrives: true, sessions: ['implement'] },
    { arrives: false, sessions: ['implement', 'implement'] },
  ])(
    'after a kill during a push, goes by whether it arrived: $arrives',
    async ({ arrives, sessions }, { world, github }) => {
      const { repo, command, run, stages, subjects } = openIssue(world);
      const flags = [...QUICK, '--no-plan', '--no-commit-progress'];
      const running = world.start(command(...flags));
      const kill = () => running.killGroup('SIGKILL');
      if (arrives) {
        github.inject({ kind: 'git-push' }, { after: true, status: 502 });
        github.inject(
          { kind: 'git', where: () => github.requests({ kind: 'git-push' }).some(({ status }) => status) },
          { hang: true, run: kill },
        );
      } else github.inject({ kind: 'git-push' }, { hang: true, run: kill });
      expect((await running.result).signal).toBe('SIGKILL');

      expect(await run(...flags)).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Opened \S+\n$/) });
      expect([stages(), subjects(), repo.pulls.length]).toEqual([sessions, ['Write sum.js'], 1]);
    },
  );

  test('doubles nothing when the answer to every write is lost', async ({ world, github }) => {
    const { repo, run, headings, subjects } = openIssue(world);
    const lost = { after: true, status: 502, times: Infinity };
    for (const method of ['POST', 'PATCH']) github.inject({ kind: 'api', method, path: '/repos/' }, lost);
    github.inject({ kind: 'git-push' }, lost);
    const { code, stderr } = await run(...QUICK);
    expect(code, stderr).toBe(0);
    expect([headings().length, subjects(), repo.pulls.length]).toEqual([3, ['Write sum.js'], 1]);
  });

  test("keeps a commit made before a kill, and other people's commits", async ({ world, claude }) => {
    const { repo, script, command, run, subjects } = openIssue(world);
    const first = script.implement;
    script.implement = (request) =>
      request.turn === 1 ? first(request) : (void running.killGroup('SIGKILL') ?? stall());
    const running = world.start(command(...QUICK));
    await running.result;
    const theirs = [repo.commit(BRANCH, { 'a.txt': 'a' }, { message: 'Between runs' })];
    script.implement = () => coded();
    script.simplify = (request) => {
      if (request.turn === 1) theirs.push(repo.commit(BRANCH, { 'b.txt': 'b' }, { message: 'Meanwhile' }));
      return writes('sum.js', `${SUM}\n`)(request);
    };

    expect((await run('--no-plan-review', '--no-verify', '--no-review')).code).toBe(0);

    expect(claude.sessions[2].firstUserText).toMatch(/<commits_on_this_branch>\n\w+ Write sum.js\n\w+ Between runs/);
    expect(subjects()).toEqual(['Write sum.js', 'Between runs', 'Meanwhile', 'Write sum.js']);
    expect(repo.git('rev-list', BRANCH).split('\n')).toEqual(expect.arrayContaining(theirs));
    expect(repo.pulls[0].body).toContain(repo.sha(BRANCH));
  });

  test('plans again for a changed issue, and --no-resume leaves the old branch alone', async ({ world }) => {
    const { repo, issue, run, stages, branches } = openIssue(world);
    await run(...QUICK);
    const old = repo.sha(BRANCH);
    expect((await run('--no-resume')).stderr).toContain('is open for this work');
    repo.pulls[0].close();
    expect((await run()).stderr).toContain('was closed');
    issue.edit({ body: `${issue.body}- [ ] and more\n` });

    expect((await run(...QUICK, '--no-resume')).code).toBe(0);

    expect(stages()).toEqual(['plan', 'implement', 'plan', 'implement']);
    expect([branches(), repo.sha(BRANCH)]).toEqual([[BRANCH, `${BRANCH}-2`], old]);
  });
});
