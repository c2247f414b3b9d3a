import { expect } from 'vitest';
import { test } from '../support/world.ts';
import { call, openPull } from './client.ts';

test.for([
  ['merge', 4],
  ['squash', 1],
  ['rebase', 2],
])('%s adds its commits and closes the issue', async ([merge_method, commits], { github }) => {
  const pull = openPull(github);
  const { repo } = pull;
  const issue = repo.openIssue();
  pull.edit({ body: `Closes #${issue.number}` });
  repo.commit('feature', { 'b.txt': 'b\n' });
  const before = repo.commit('main', { 'c.txt': 'c\n' });

  await call(github, 'PUT /pulls/1/merge', { merge_method, sha: pull.headSha });

  expect(repo.git('log', '--format=%P', `${before}..main`).split(/\s/)).toHaveLength(commits);
  expect([repo.files(), issue.state]).toEqual([['a.txt', 'b.txt', 'c.txt'], 'closed']);
});

test('a protected base wants its checks, and a queue only enqueues', async ({ github }) => {
  const pull = openPull(github);
  pull.repo.protect('main', { checks: ['test'], queue: true });
  const merge = async (data = {}) => (await call(github, 'PUT /pulls/1/merge', data)).data.message;
  expect(await merge({ sha: pull.baseSha })).toContain('Head branch was modified');
  expect(await merge()).toContain('"test" is expected');
  pull.repo.checks.status(pull.headSha, 'test', 'success');
  expect(await merge()).toContain('merge queue');

  const { details } = (await call(github, 'PUT /pulls/1/merge-async')).data;
  const look = async () => (await call(github, `GET /pulls/1/merge-async/${details.uuid}`)).data.status;

  expect([await look(), await look(), pull.mergeSha]).toEqual(['pending', 'enqueued', null]);
});
