// An issue on a small Node project, and a scripted team that implements it.
import { commit, done, write } from '../support/editing.ts';
import { answer, toolCalls } from '../support/world.ts';

export const BRANCH = 'implement/issue-1-add-a-sum';
export const SUM = 'exports.sum = (a, b) => a + b;\n';
export const BODY = 'We need it.\n\n## Acceptance Criteria\n\n- [ ] sum(1, 2) is 3\n';
const CHECK = `process.exit(require('./sum.js').sum(1, 2) === 3 ? 0 : (console.log('wrong sum'), 7));\n`;

export const PLAN = {
  approach: 'One function, since nothing else needs it.',
  work_packages: [{ title: 'Add sum', files: [{ path: 'sum.js', is_new: true }], steps: 'Write it.', criteria: [] }],
  verification_commands: ['node check.js'],
  risks: [],
  questions: [],
  status: 'PLAN_READY',
};

export const coded = (more = {}) => done({ packages_done: [1], verification_commands: [], ...more });
export const judged = (status) =>
  answer({ criteria: [{ criterion: 'sum(1, 2) is 3', evidence: 'sum.js:1', status }], scope_warnings: [] });
export const found = (...findings) => answer({ findings, summary: 'Read it.' });

/** Writes a file, commits it (as a correction of the branch's first commit, if there is one) and answers. */
export const writes =
  (path, content, reply = done()) =>
  (request) => {
    if (request.turn > 1) return reply;
    const fixup = /<commits_on_this_branch>\n(\w+)/.exec(request.firstUserText)?.[1];
    return toolCalls([write(path, content), commit(`Write ${path}`, { fixup })]);
  };

const STEPS = {
  placement: 'placement',
  'set-up': 'setUp',
  prove: 'prove',
  plan: 'plan',
  'plan-review': 'planReview',
  implement: 'implement',
  'implement-worker': 'worker',
  'repair-checks': 'repair',
  simplify: 'simplify',
  verify: 'verify',
  'verify-apply': 'meet',
  'review-apply': 'apply',
  capture: 'capture',
  'follow-up': 'followUp',
  route: 'route',
};

/** The step of `implement` that a request belongs to. All of a review's passes are one step. */
export const stageOf = ({ stage }) => STEPS[stage] ?? (['set-up', 'prove'].includes(stage) ? stage : 'review');

export function openIssue(world, replies = {}, { body = BODY, ...options } = {}) {
  const repo = world.github.createRepo('acme/shop', { files: { 'check.js': CHECK }, ...options });
  const issue = repo.openIssue({ title: 'Add a sum', body });
  const script = {
    plan: () => answer(PLAN),
    planReview: () => answer({ gaps: [], score: 9 }),
    implement: writes('sum.js', SUM, coded()),
    simplify: () => done(),
    verify: () => judged('met'),
    review: () => found(),
    setUp: () => answer({ setup: '', test: '' }),
    prove: () => answer({ attempts: [] }),
    ...replies,
  };
  world.claude.handle((request) => script[stageOf(request)](request));
  const command = (...flags) => ['implement', 'acme/shop#1', '--allow-host', 'none', '--no-specialists', ...flags];
  return {
    repo,
    issue,
    script,
    command,
    run: (...flags) => world.run(command(...flags)),
    stages: () => world.claude.sessions.map(stageOf),
    headings: () => issue.comments.map(({ body }) => body.split('\n')[0]),
    branches: () => repo.git('for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads/implement').split('\n'),
    subjects: (branch = BRANCH) => repo.git('log', '--reverse', '--format=%s', `main..${branch}`).split('\n'),
  };
}

export const QUICK = ['--no-plan-review', '--no-simplify', '--no-verify', '--no-review'];
