import { describe, expect } from 'vitest';
import { gitSync } from '../../support/git.ts';
import { test } from './harness.ts';

const MERGE = { method: 'PUT', path: /\/merge$/ };
const QUEUE_LOOK = { path: '/graphql', where: ({ body }) => body.query.includes('isInMergeQueue') };

function pushAs(name, { repo, head, headSha }) {
  const who = `${name} <${name}@example.com> 1700000000 +0000`;
  const commit = `tree ${repo.git('rev-parse', `${headSha}^{tree}`)}\nparent ${headSha}\nauthor ${who}\ncommitter ${who}\n\nMine\n`;
  repo.moveBranch(head, gitSync(repo.dir, ['hash-object', '-t', 'commit', '-w', '--stdin'], commit).trim());
}

describe('what is merged', () => {
  test.for(['rebase', 'squash', 'merge'])('the green commit, by %s', async (mergeMethod, { yard }) => {
    const issue = yard.add('a');
    const fix = (pull) => yard.repo.commit(pull.head, { 'repair.js': '' }) && yard.green(pull);
    expect((await yard.ship({ fix, mergeMethod })).code).toBe(0);
    const sha = yard.pulls.get(issue).headSha;
    expect(yard.merges().map(({ body }) => body)).toEqual([{ sha, merge_method: mergeMethod }]);
  });

  test('not a head that moves at the last moment', async ({ yard, github }) => {
    const issue = yard.add('a');
    github.inject(MERGE, { run: () => yard.repo.commit(yard.pulls.get(issue).head, { 'late.js': '' }) });
    const { code, stdout } = await yard.ship();
    expect([code, yard.repo.files('main'), issue.state]).toEqual([2, ['a.test.js'], 'open']);
    expect(stdout).toMatch(/Someone pushed \w{7} after \w{7} was green/);
  });

  test("someone else's commit stops one run, and the next names it", async ({ yard }) => {
    yard.add('a');
    const fix = (pull) => {
      pushAs('Colleague', pull);
      return yard.green(pull);
    };
    expect((await yard.ship({ fix })).stdout).toContain(
      'Someone pushed while ship waited for CI: it has 1 commit by Colleague',
    );
    expect(yard.merges()).toEqual([]);
    expect(await yard.ship()).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('It has 1 commit by Colleague.'),
    });
  });

  test.for([
    ['a.test.js', null],
    ['a.test.js', "test.skip('a', () => {});\n"],
    ['.github/workflows/ci.yml', 'on: push\n'],
    ['.planwerk/config.yaml', '{}\n'],
  ])('a change to %s from an earlier run needs the flag', async ([path, content], { yard }) => {
    const issue = yard.add('a');
    yard.open(issue, { [path]: content });
    yard.repo.commit(yard.pulls.get(issue).head, { 'harmless.js': '' });
    expect((await yard.ship()).stdout).toContain(`pass --allow-guarded-changes: ${path} `);
    expect(yard.merges()).toEqual([]);
    const allowed = await yard.ship({ allowGuardedChanges: true });
    expect([allowed.code, allowed.stdout]).toEqual([0, expect.stringContaining('Guarded changes were allowed')]);
  });

  test("the base's own changes are not the pull request's", async ({ yard }) => {
    yard.add('a');
    const fix = (pull) => yard.repo.commit('main', { '.planwerk/config.yaml': '{}\n' }) && yard.green(pull);
    expect((await yard.ship({ fix })).code).toBe(0);
  });

  test('not what implement or fix has doubts about', async ({ yard }) => {
    yard.add('a');
    const { stdout } = await yard.ship({
      implement: (issue) => yard.open(issue, undefined, ['Unmet: totals include tax']),
      fix: (pull) => yard.green(pull, [{ kind: 'deleted-test', path: 'new.test.js', what: 'loses 1 test' }]),
    });
    expect(stdout).toMatch(/new.test.js loses 1 test.*Unmet: totals include tax/);
    expect(yard.merges()).toEqual([]);
  });

  test.for([
    ['Branch protection does not allow', ({ repo }) => repo.protect('main', { approvals: 1 })],
    ['It conflicts with its base', ({ repo }) => repo.commit('main', { '2.js': 'other\n' })],
    ['closed without being merged', (pull) => pull.close()],
    ['targets next, not main', (pull) => pull.repo.commit('next', { b: '' }) && pull.edit({ base: 'next' })],
    ['a draft again', (pull) => Object.assign(pull, { draft: true })],
    ['Someone closed it meanwhile', ({ repo }) => repo.issues.get(2).close()],
  ])('no merge is even tried: %s', async ([reason, happen], { yard }) => {
    yard.add('a');
    const fix = (pull) => {
      happen(pull);
      return yard.green(pull);
    };
    const { code, stdout } = await yard.ship({ fix });
    expect([code, yard.merges(), stdout]).toEqual([2, [], expect.stringContaining(reason)]);
  });

  test('a check that starts late is waited for', async ({ yard, github }) => {
    yard.add('a');
    let rounds = 0;
    const fix = (pull) => {
      if (++rounds > 1) return { state: 'failed', reason: 'The late check failed.' };
      const read = { method: 'GET', path: /pulls\/3$/ };
      const body = { ...github.requests(read)[0].response, draft: false, mergeable: true, mergeable_state: 'unstable' };
      github.inject(read, { status: 200, body });
      return yard.green(pull);
    };
    expect([(await yard.ship({ fix })).stdout, yard.merges()]).toEqual([expect.stringContaining('late check'), []]);
  });

  test("a refusal is given in GitHub's words", async ({ yard }) => {
    yard.add('a');
    yard.repo.mergeMethods = ['merge'];
    expect((await yard.ship()).stdout).toContain('Squash merges are not allowed');
  });

  test.for([
    [true, 1],
    [false, 2],
  ])('a lost answer is looked up (applied: %s)', async ([after, requests], { yard, github }) => {
    yard.add('a');
    github.inject(MERGE, { status: 502, after });
    expect([(await yard.ship()).code, yard.merges().length]).toEqual([0, requests]);
    expect(yard.repo.git('rev-list', '--count', 'main')).toBe('2');
  });

  test('a dependant does not start from a base that lacks the merge', async ({ yard, github }) => {
    yard.add('b', { after: [yard.add('a')] });
    const old = yard.repo.sha('main');
    const merged = () => yard.repo.sha('main') !== old;
    github.inject({ kind: 'git-handshake', where: merged }, { run: () => yard.repo.moveBranch('main', old) });
    expect([(await yard.ship()).stdout, yard.started]).toEqual([expect.stringContaining('does not show that'), ['a']]);
  });
});

describe('a merge queue', () => {
  test('enqueued is not merged, and a later run waits for the same entry', async ({ yard, github }) => {
    yard.repo.protect('main', { queue: true });
    const first = yard.add('first');
    yard.add('second', { after: [first] });
    const { code, stdout } = await yard.ship({ queueTimeout: 30 });
    expect([code, first.state, yard.pulls.get(first).enqueued]).toEqual([2, 'open', true]);
    expect(stdout).toContain('still in the merge queue');

    const queued = () => yard.repo.pulls.find(({ enqueued }) => enqueued);
    let looks = 0;
    github.inject(QUEUE_LOOK, { times: Infinity, run: () => ++looks % 3 === 0 && queued()?.merge('squash') });
    expect((await yard.ship()).code).toBe(0);
    expect([yard.started, yard.merges(), yard.meta.state]).toEqual([['first', 'second'], [], 'closed']);
  });

  test('a dropped entry ends the wait', async ({ yard, github }) => {
    yard.repo.protect('main', { queue: true });
    const issue = yard.add('a');
    github.inject(QUEUE_LOOK, {
      times: Infinity,
      run: () => Object.assign(yard.pulls.get(issue), { enqueued: false }),
    });
    expect((await yard.ship()).stdout).toContain('The merge queue dropped it');
  });
});

describe('the comment', () => {
  test('a merge that an earlier run could not finish is not repeated', async ({ yard, github }) => {
    const issue = yard.add('a');
    github.inject({ method: 'PATCH', path: /issues\/2$/ }, { status: 403 });
    expect([(await yard.ship()).code, issue.state]).toEqual([2, 'open']);
    const { code, stdout } = await yard.ship();
    expect([code, yard.started, yard.merges().length, issue.state]).toEqual([0, ['a'], 1, 'closed']);
    expect(stdout).toContain('a: already merged, #3, $1.25');
    expect(await yard.ship()).toMatchObject({ code: 0, started: false });
  });

  test('a reopened sub-issue starts anew', async ({ yard }) => {
    const issue = yard.add('a');
    await yard.ship({ noMerge: true });
    yard.pulls.get(issue).merge();
    issue.close();
    issue.reopen();
    const { stdout } = await yard.ship({ implement: () => yard.open(issue, { 'more.js': '' }) });
    expect(stdout).toContain('a: merged, #4, $2.50');
  });

  test("there is one, through lost answers and deletion, and a stranger's copy is not read", async ({
    yard,
    github,
  }) => {
    yard.add('a');
    const state = { version: 1, issues: [{ issue: 'acme/shop#2', pull: 77, usd: 9 }] };
    const copy = `## Ship summary for Meta Issue #1\n\n<!-- planwerk-agent:ship ${JSON.stringify(state)} -->`;
    yard.meta.comment(copy, { author: 'stranger' });
    github.inject({ method: 'POST', path: '/comments' }, { status: 502, after: true });
    let during = '';
    const fix = (pull) => {
      during = yard.meta.comments[1].body;
      yard.meta.comments[1].delete();
      return yard.green(pull);
    };
    await yard.ship({ fix });
    expect(during).toContain('| #2 a | waiting for CI | #3 | $1.00 |');
    expect(yard.meta.comments.map(({ body }) => body)).toEqual([
      copy,
      expect.stringContaining('| merged | #3 | $1.25 |'),
    ]);
  });

  test('a newer format is refused', async ({ yard, github }) => {
    yard.add('a');
    const body = '## Ship summary for Meta Issue #1\n\n<!-- planwerk-agent:ship {"version":2} -->';
    yard.meta.comment(body, { author: github.user });
    expect((await yard.ship()).error).toContain('A newer planwerk-agent');
  });

  test('titles and reasons stay text, and the token stays out', async ({ yard, github }) => {
    const title = 'a"] --> b ``` %%{init}%% direction LR @team | <img src=x>';
    yard.add('next', { after: [yard.add(title)] });
    const reason = `<!-- planwerk-agent:ship {"version":2} --> ${github.user.token}`;
    await yard.ship({ implement: () => ({ state: 'failed', reason }) });
    const { body } = yard.meta.comments[0];
    const [, graph] = /```mermaid\n([\s\S]*?)\n```/.exec(body);
    const [, label] = /^ {2}n0\["((?:[\w ]|#\d+;)*)<br>skipped"\]$/m.exec(graph);
    expect(label.replace(/#(\d+);/g, (_, code) => String.fromCodePoint(code))).toBe(`#2 ${title}`);
    expect(graph.match(/.*-->.*|direction LR/g)).toEqual(['  n0 --> n1']);
    expect(body.match(/<!--|<img|@team|ghp_/g)).toEqual(['<!--']);
  });
});
