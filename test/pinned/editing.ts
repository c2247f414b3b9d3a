// Scenarios for the commands that change code. They use no sandbox, so that they run everywhere.
import { expect } from 'vitest';
import { commit, done, write } from '../support/editing.ts';
import { jobLog } from '../support/github/model/checks.ts';
import { eventOf } from '../support/mention.ts';
import { answer, httpError, toolCalls } from '../support/world.ts';
import type { Scenario } from './scenario.ts';
import { createShop, DECISION, finding, found, OWN_PATTERNS, openIssue, openPull, orders, SAFE_QUERY } from './shop.ts';

const FLAGS = `--no-sandbox ${OWN_PATTERNS}`;
const QUICK = '--no-plan-review --no-simplify --no-review';
const CANCEL = 'export const cancel = (order) => order.cancel();\n';

const plan = (path = 'src/cancel.ts', is_new = true) =>
  answer({
    approach: 'One function --> nothing else needs it.',
    work_packages: [{ title: 'Add cancel', files: [{ path, is_new }], steps: 'Write it.', criteria: [] }],
    verification_commands: ['test -f src/cancel.ts'],
    risks: ['Paid orders.'],
    questions: [],
    status: 'PLAN_READY',
  });
const CODED = done({ packages_done: [1], verification_commands: [] });
const judged = (status) =>
  answer({
    criteria: [{ criterion: 'An order can be cancelled', evidence: 'src/cancel.ts:1', status }],
    scope_warnings: [],
  });
const commits = (path, content) => toolCalls([write(path, content), commit(`Write ${path}`)]);
const CODING = { plan: plan(), implement: [commits('src/cancel.ts', CANCEL), CODED] };
const headings = (issue) => issue.comments.map(({ body }) => body.split('\n')[0]);

/** The key is rejected after the code is written. The next run must need neither the plan nor the code again. */
function interrupted(flags: string): Scenario {
  return (world, { cli, model }) => {
    const repo = createShop(world);
    const issue = openIssue(repo);
    const line = `implement acme/shop#1 ${FLAGS} ${QUICK}${flags}`;
    return {
      run() {
        model({ ...CODING, verify: httpError(401) });
        return cli(line, { code: 1 });
      },
      async reopen() {
        model({ verify: judged('met') });
        await cli(line);
        expect(world.claude.requests[0].firstUserText).toContain('An order can be cancelled');
        expect(repo.pulls[0].body).toContain('test -f src/cancel.ts');
        expect(repo.read('src/cancel.ts', repo.pulls[0].head)).toBe(CANCEL);
        expect(headings(issue)).toEqual([...new Set(headings(issue))]);
      },
    };
  };
}

function fixing(world, cli, flags = '') {
  const repo = createShop(world);
  repo.ci(({ sha, check }) => {
    const passes = repo.read('src/orders.ts', sha).includes('// Safe.');
    check('test', {
      conclusion: passes ? 'success' : 'failure',
      log: jobLog(['not ok 1 - quotes', '##[error]Exit 1.']),
    });
  });
  const pull = openPull(repo);
  return {
    pull,
    fix: (code) => cli(`fix acme/shop#1 --wiki ${FLAGS} --interval 50ms --max-iterations 1${flags}`, { code }),
  };
}

export const EDITING: Record<string, Scenario> = {
  implement(world, { cli, model }) {
    const repo = createShop(world);
    const issue = openIssue(repo);
    const line = `implement acme/shop#1 --wiki ${FLAGS} --no-specialists --implement-worker-model sonnet`;
    const terse = finding({ file: 'src/cancel.ts', line: 1, code_snippet: CANCEL.trim(), title: 'Paid orders too' });
    return {
      run() {
        model({
          plan: [plan('orders.ts', false), plan()],
          'plan-review': [answer({ gaps: ['No test is named.'], score: 5 }), answer({ gaps: [], score: 9 })],
          implement: [
            toolCalls([{ name: 'delegate', input: { task: 'Write a note.' } }]),
            CODED,
            toolCalls([commit('Add a note')]),
            CODED,
          ],
          'implement-worker': [toolCalls([write('NOTE.md', 'Soon.\n')]), done()],
          'repair-checks': [commits('src/cancel.ts', CANCEL), done()],
          simplify: done(),
          verify: [judged('unmet'), judged('met')],
          'verify-apply': [commits('NOTE.md', 'Done.\n'), done()],
          primary: [found(terse), found()],
          'set-up': answer({ setup: '', test: '' }),
          prove: answer({ attempts: [] }),
          'review-apply': [
            commits('src/cancel.ts', `${CANCEL}// Unpaid only.\n`),
            done({ findings: [{ id: 'W-001', outcome: 'fixed', note: '' }] }),
          ],
          capture: answer({ patterns: [], memory: [DECISION] }),
        });
        return cli(line);
      },
      async reopen() {
        const before = headings(issue);
        await cli(line);
        expect([headings(issue), repo.pulls.length]).toEqual([before, 1]);
        await cli('brain proposals push --all --yes');
        expect(await cli('brain memory acme/shop --wiki')).toContain(DECISION.summary);
      },
    };
  },

  'implement-interrupted': interrupted(''),
  'implement-without-comments': interrupted(' --no-plan-comment --no-report-comment'),

  fix(world, { cli, model }) {
    const { pull, fix } = fixing(world, cli);
    return {
      run() {
        model({ fix: [commits('try.txt', 'x\n'), done({ summary: 'The first attempt.' })] });
        return fix(1);
      },
      async reopen() {
        model({ fix: [commits('src/orders.ts', orders(`${SAFE_QUERY} // Safe.`)), done()] });
        await fix(0);
        expect(world.claude.requests[0].firstUserText).toContain('The first attempt.');
        expect(pull.comments[0].body).toContain('The first attempt.');
      },
    };
  },

  'fix-without-fixups'(world, { cli, model }) {
    const { fix } = fixing(world, cli, ' --no-fixup');
    return {
      run() {
        model({ fix: [commits('src/orders.ts', orders(`${SAFE_QUERY} // Safe.`)), done()] });
        return fix(0);
      },
    };
  },

  address(world, { cli, model }) {
    const pull = openPull(createShop(world));
    for (const body of ['Use the builder.', 'Why is it slow?'])
      pull.startThread({ path: 'src/orders.ts', line: 4, body });
    const line = `address acme/shop#1 --wiki ${FLAGS}`;
    return {
      run() {
        model({
          address: [
            toolCalls([write('NOTE.md', 'Use the builder.\n')]),
            done({ outcome: 'changed', reply: 'Noted.', commit_message: 'Add a note' }),
            done({ outcome: 'answered', reply: 'It parses twice.', commit_message: '' }),
          ],
        });
        return cli(line);
      },
      async reopen() {
        expect(await cli(line)).toContain('There is no thread to address');
        expect(pull.threads.map(({ comments }) => comments.length)).toEqual([2, 2]);
      },
    };
  },

  rebase(world, { cli, model }) {
    const repo = createShop(world);
    const pull = openPull(repo);
    repo.commit('main', { 'src/orders.ts': orders(`${SAFE_QUERY} // Upstream.`) }, { message: 'Explain the query' });
    const line = `rebase acme/shop#1 ${FLAGS} --push --apply-adjustments`;
    const adjustment = {
      file: 'NOTE.md',
      upstream_commit: repo.sha('main'),
      problem: 'No note.',
      action: 'Add it.',
      confidence: 'likely',
    };
    return {
      run() {
        model({
          resolve: [done(), toolCalls([write('src/orders.ts', orders(`${SAFE_QUERY} // Both.`))]), done()],
          analysis: ({ firstUserText }) => {
            const id = /<branch_commits>\n(\w+)/.exec(firstUserText)[1];
            return answer({ summary: 'Upstream explained it.', commits: [{ commit: id, adjustments: [adjustment] }] });
          },
          adjust: [commits('NOTE.md', 'Both.\n'), done()],
        });
        return cli(line);
      },
      async reopen() {
        expect(await cli(line)).toContain('is up to date');
        expect(pull.comments).toHaveLength(1);
      },
    };
  },

  respond(world, { cli, model }) {
    const repo = createShop(world);
    const [pull, issue] = [openPull(repo), openIssue(repo)];
    const say = (item, words) => cli(`respond ${FLAGS}`, eventOf(world, item.comment(`@planwerk ${words}`)));
    return {
      async run() {
        model({
          route: answer({ action: 'answer' }),
          answer: answer({ answer: 'No.' }),
          remember: answer(DECISION),
          ...CODING,
          'follow-up': done({ pull_request_summary: '' }),
        });
        await say(pull, 'is this safe?');
        await say(issue, 'Remember: paid orders stay.');
        const line = `implement ${issue.ref} ${FLAGS} ${QUICK} --no-verify`;
        await cli(line);
        await cli(`${line} --note Thanks.`);
      },
    };
  },

  ship(world, { cli, model }) {
    const repo = createShop(world);
    repo.ci(({ check }) => check('test', { conclusion: 'success' }));
    const meta = repo.openIssue({ title: 'Order changes' });
    meta.addSubIssue(openIssue(repo));
    const line = `ship acme/shop#1 ${FLAGS} ${QUICK} --no-verify --interval 50ms`;
    const cost = () => /"usd":([\d.]+)/.exec(meta.comments[0].body)[1];
    return {
      run() {
        model(CODING);
        return cli(`${line} --no-merge`);
      },
      async reopen() {
        const before = cost();
        await cli(line);
        expect(repo.read('src/cancel.ts')).toBe(CANCEL);
        expect([meta.comments.length, cost()]).toEqual([1, before]);
      },
    };
  },
};
