import { createAppAuth } from '@octokit/auth-app';
import { expect } from 'vitest';
import { installApp } from '../support/app.ts';
import { routes } from '../support/github/routes/index.ts';
import { test } from '../support/world.ts';
import { octokit, openPull } from './client.ts';
import { loadDescription } from './openapi.ts';

const DESCRIPTION = process.env.GITHUB_OPENAPI;

async function callEveryRoute(github) {
  const pull = openPull(github);
  const fork = pull.repo.fork('outsider');
  fork.commit('fix', { 'b.txt': 'b\n' });
  pull.repo.openPull({ head: 'fix', headRepo: fork, labels: ['bug'], body: 'Fixes it' }).merge();
  pull.comment('From a deleted account', { author: null });
  const call = async (method, path, data = {}, account = github.actions) =>
    (await octokit(github, account).request(`${method} /repos/acme/shop${path}`, data)).data;
  const refused = (...args) => expect(call(...args)).rejects.toThrow();

  await octokit(github).request('GET /user');
  await call('GET', '');
  await call('GET', '/collaborators/maintainer/permission');

  const parent = await call('POST', '/issues', { title: 'Parent', body: 'Text', labels: ['plan'] });
  const child = await call('POST', '/issues', { title: 'Child' });
  await call('POST', `/issues/${parent.number}/sub_issues`, { sub_issue_id: child.id });
  await call('PATCH', `/issues/${child.number}`, { state: 'closed' });
  await call('GET', `/issues/${parent.number}/sub_issues`);
  await call('GET', `/issues/${child.number}/parent`);
  await call('GET', '/issues/1');
  await call('GET', '/issues', { state: 'all', per_page: 100 });
  await refused('GET', '/issues/99');

  const comment = await call('POST', '/issues/1/comments', { body: 'One' });
  await call('PATCH', `/issues/comments/${comment.id}`, { body: 'Two' });
  await call('GET', `/issues/comments/${comment.id}`);
  await call('GET', '/issues/1/comments');
  await call('DELETE', `/issues/comments/${comment.id}`);
  await refused('POST', '/issues/1/comments', { body: 'x'.repeat(65_537) });
  await refused('POST', '/issues/1/comments', { body: 'x' }, github.readOnly);

  const inline = { path: 'a.txt', body: 'Here', line: 13, side: 'RIGHT', start_line: 12, start_side: 'RIGHT' };
  const review = { event: 'COMMENT', body: 'Summary', commit_id: pull.headSha };
  await call('POST', '/pulls/1/reviews', { ...review, comments: [inline] });
  await refused('POST', '/pulls/1/reviews', { ...review, comments: [{ ...inline, line: 99 }] });
  await call('POST', '/pulls/1/reviews', { body: 'Draft' }, github.user);
  const onFile = { path: 'a.txt', body: 'File', subject_type: 'file', commit_id: pull.headSha };
  const first = await call('POST', '/pulls/1/comments', onFile);
  await call('POST', `/pulls/1/comments/${first.id}/replies`, { body: 'Reply' });
  pull.repo.commit('feature', { 'a.txt': 'rewritten\n' });
  await call('GET', '/pulls/1/comments');
  await call('GET', '/pulls/1/reviews', {}, github.user);
  await call('GET', '/pulls', { state: 'all' });
  await call('GET', '/pulls/1');
  await call('GET', '/pulls/2');

  pull.repo.commit('more', { 'c.txt': 'c\n' });
  const opening = { head: 'more', base: 'main', title: 'More', body: 'Text', draft: true };
  await refused('POST', '/pulls', opening, github.readOnly);
  await call('POST', '/pulls', opening);
  await refused('POST', '/pulls', opening);
  await refused('POST', '/pulls', { ...opening, head: 'main' });
  await refused('POST', '/pulls', { ...opening, head: 'missing' });

  await call('POST', `/issues/${parent.number}/dependencies/blocked_by`, { issue_id: child.id });
  await call('GET', `/issues/${parent.number}/dependencies/blocked_by`);
  pull.repo.protect('more', { checks: ['test'] });
  await call('GET', '/branches/more');
  pull.repo.protect('more', { checks: ['test'], ruleset: true });
  await call('GET', '/rules/branches/more');
  await call('POST', '/labels', { name: 'held', description: 'One' });
  await refused('POST', '/labels', { name: 'held' });
  await call('PATCH', '/labels/held', { description: 'Two' });
  await call('GET', '/labels/held');
  await call('GET', `/commits/${pull.headSha}/pulls`);
  await call('PATCH', `/pulls/comments/${pull.threads[0].comments[0].id}`, { body: 'Edited' });
  await callAsApp(github);
  await callChecks(pull, call);
  await callMerges(pull, call, refused);
}

async function callAsApp(github) {
  const auth = createAppAuth({ appId: 1, privateKey: installApp(github).PLANWERK_APP_PRIVATE_KEY });
  const app = octokit(github, await auth({ type: 'app' }));
  await app.request('GET /app/installations');
  await app.request('GET /repos/acme/shop/installation');
  await app.request('POST /app/installations/1/access_tokens', { repositories: ['shop'] });
}

async function callChecks({ repo, headSha }, call) {
  const annotations = [{ path: 'a.txt', line: 1, message: 'Wrong' }];
  const job = repo.checks.add(headSha, 'test', { conclusion: 'failure', log: 'Failed', annotations });
  repo.checks.add(headSha, 'scan', { app: 'scanner', output: { title: 'Scanning' } });
  repo.checks.status(headSha, 'deploy', 'pending');
  repo.checks.workflowRun(headSha, { workflow: 'other.yml', state: 'action_required' });
  await call('GET', `/commits/${headSha}/check-runs`);
  await call('GET', `/commits/${headSha}/status`);
  await call('GET', `/check-runs/${job.id}/annotations`);
  await call('GET', '/actions/runs', { head_sha: headSha });
  await call('GET', `/actions/jobs/${job.id}/logs`, { request: { redirect: 'manual' } });
  await call('GET', `/actions/runs/${job.suite}/jobs`);
  await call('POST', `/actions/runs/${job.suite}/rerun-failed-jobs`);
}

async function callMerges({ repo, headSha }, call, refused) {
  await refused('PUT', '/pulls/1/merge', { sha: repo.sha() });
  await call('PUT', '/pulls/1/merge', { sha: headSha, merge_method: 'rebase' });
  await refused('PUT', '/pulls/1/merge');
  const draft = repo.pulls.at(-1);
  const path = `/pulls/${draft.number}/merge-async`;
  await refused('PUT', path);
  draft.markReady();
  const { details } = await call('PUT', path, { sha: draft.headSha, merge_method: 'squash' });
  await refused('PUT', path);
  await call('GET', `${path}/${details.uuid}`);
  expect((await call('GET', `${path}/${details.uuid}`)).status).toBe('merged');
  await call('PUT', path);
}

test('the conformance scenario calls every route', async ({ github }) => {
  await callEveryRoute(github);
  const called = new Set(github.log.filter(({ status }) => status < 400).map(({ route }) => route));
  expect([...called].sort()).toEqual(Object.keys(routes).sort());
});

test.skipIf(!DESCRIPTION)(
  "requests and answers fit GitHub's description (needs GITHUB_OPENAPI)",
  async ({ github }) => {
    const mismatches = loadDescription(DESCRIPTION);
    await callEveryRoute(github);
    expect(github.log.flatMap(mismatches)).toEqual([]);

    const [created] = github.requests({ method: 'POST', path: /\/issues$/ });
    expect(mismatches({ ...created, body: {}, response: { ...created.response, number: '3' } })).toEqual([
      expect.stringContaining("request must have required property 'title'"),
      expect.stringContaining('answer/number must be integer'),
    ]);
  },
);
