import { commit, done, write } from '../support/editing.ts';
import { jobLog } from '../support/github/model/checks.ts';
import { toolCalls } from '../support/world.ts';

export const RIGHT = 'exports.sum = (a, b) => a + b;\n';
const WRONG = 'exports.sum = (a, b) => a - b;\n';
const TEST = `const { test } = require('node:test');
test('adds', () => require('node:assert').equal(require('./sum.js').sum(2, 3), 5));
`;

export const FAST = ['--interval', '50ms', '--no-sandbox'];

/** Passes when `sum.js` is right. */
export function quickCi({ sha, pull, check }) {
  const passes = pull.repo.read('sum.js', sha) === RIGHT;
  check('test', { conclusion: passes ? 'success' : 'failure', log: jobLog(['not ok 1 - adds', '##[error]Exit 1.']) });
}

/** A pull request with one commit, whose test fails. */
export function openRedPull(github, { ci = quickCi, ciOptions = {}, fork = undefined, ...options } = {}) {
  const repo = github.createRepo('acme/shop', { files: { 'README.md': '# Shop\n' } });
  const headRepo = fork ? repo.fork(fork) : repo;
  const head = options.head ?? 'feature';
  headRepo.commit(head, { 'sum.js': WRONG, 'sum.test.js': TEST }, { message: 'Add sum' });
  repo.ci(ci, ciOptions);
  return { repo, headRepo, pull: repo.openPull({ head, title: 'Add sum', headRepo, ...options }) };
}

/** A session that makes these calls, and commits them as a fixup of the branch's first commit where it may. */
export function repairing(calls = [write('sum.js', RIGHT)]) {
  return (request) => {
    if (request.turn > 1) return done({ summary: 'sum subtracted.' });
    const offered = request.body.tools.find(({ name }) => name === request.offeredName('commit')).input_schema;
    const fixup = offered.properties.fixup && /<commits>\n(\w{40})/.exec(request.firstUserText)[1];
    return toolCalls([...calls, commit('Add, do not subtract', { fixup })]);
  };
}
