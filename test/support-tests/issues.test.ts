import { expect } from 'vitest';
import { test } from '../support/world.ts';
import { call, octokit, openPull } from './client.ts';

test('lists issues with pull requests, newest first, in pages of at most 100', async ({ github }) => {
  const { repo } = openPull(github);
  for (let i = 0; i < 130; i++) repo.openIssue();
  repo.issues.get(131).close();
  expect((await call(github, 'GET /issues')).data).toHaveLength(30);
  expect((await call(github, 'GET /issues', { per_page: 500 })).data).toHaveLength(100);
  const all = await octokit(github).paginate('GET /repos/acme/shop/issues', { per_page: 50 });
  expect(all.map(({ number }) => number)).toEqual(Array.from({ length: 130 }, (_, i) => 130 - i));
  expect(all.filter((issue) => 'pull_request' in issue).map(({ number }) => number)).toEqual([1]);
});

test('answers 304 until the issue changes', async ({ github }) => {
  const issue = github.createRepo().openIssue();
  const headers = { 'if-none-match': (await call(github, 'GET /issues/1')).headers.etag };
  expect((await call(github, 'GET /issues/1', { headers })).status).toBe(304);
  issue.edit({ body: 'New' });
  expect((await call(github, 'GET /issues/1', { headers })).data.body).toBe('New');
});

test('a body holds 65,536 characters', async ({ github }) => {
  const pull = openPull(github);
  const { id } = pull.comment('First');
  for (const route of [
    'POST /issues',
    'PATCH /issues/1',
    'POST /issues/1/comments',
    `PATCH /issues/comments/${id}`,
    'POST /pulls/1/reviews',
  ]) {
    const status = async (body) => (await call(github, route, { title: 'T', event: 'COMMENT', body })).status;
    expect(await status('😀'.repeat(65_536)), route).toBeLessThan(300);
    expect(await status('x'.repeat(65_537)), route).toBe(422);
  }
});

test('who may write what', async ({ github }) => {
  const issue = github.createRepo().openIssue();
  const { id } = issue.comment('Mine');
  const outsider = github.addUser('outsider');
  const body = { body: 'Text' };
  expect((await call(github, 'POST /issues/1/comments', body, null)).status).toBe(401);
  expect(await call(github, 'POST /issues/1/comments', body, github.readOnly)).toMatchObject({
    status: 403,
    data: { message: 'Resource not accessible by integration' },
  });
  expect((await call(github, 'POST /issues/1/comments', body, outsider)).status).toBe(201);
  expect((await call(github, 'PATCH /issues/1', body, outsider)).status).toBe(403);
  expect((await call(github, `DELETE /issues/comments/${id}`, {}, outsider)).status).toBe(403);
  expect((await call(github, `DELETE /issues/comments/${id}`)).status).toBe(204);
  expect((await call(github, 'POST /issues/1/comments', body, github.actions)).status).toBe(201);
  expect(issue.comments.map(({ author }) => author.login)).toEqual(['outsider', 'github-actions[bot]']);
});

test('a fault comes before or after its write', async ({ github }) => {
  const issue = github.createRepo().openIssue();
  github.inject({ method: 'POST' }, { status: 502 });
  github.inject({ method: 'POST' }, { status: 502, after: true });
  for (const body of ['lost', 'kept'])
    expect((await call(github, 'POST /issues/1/comments', { body })).status).toBe(502);
  expect(issue.comments.map(({ body }) => body)).toEqual(['kept']);
});

test('a sub-issue is linked by id, to one parent of the same owner, without cycles', async ({ github }) => {
  const repo = github.createRepo();
  const [one, , child] = [repo.openIssue(), repo.openIssue(), repo.openIssue()];
  const link = async (parent, sub_issue_id, extra = {}) =>
    (await call(github, `POST /issues/${parent}/sub_issues`, { sub_issue_id, ...extra })).status;
  expect((await call(github, 'GET /issues/3/parent')).status).toBe(404);
  expect(await link(1, child.number)).toBe(404);
  expect(await link(1, child.id)).toBe(201);
  expect(await link(3, one.id)).toBe(422);
  expect(await link(1, github.createRepo('other/shop').openIssue().id)).toBe(422);
  expect(await link(2, child.id)).toBe(422);
  expect(await link(2, child.id, { replace_parent: true })).toBe(201);
  expect((await call(github, 'GET /issues/3/parent')).data.number).toBe(2);
  expect((await call(github, 'GET /issues/1/sub_issues')).data).toEqual([]);
});

test('sub-issues stop at 100 children and 8 levels', ({ github }) => {
  const repo = github.createRepo();
  const chain = Array.from({ length: 9 }, () => repo.openIssue());
  for (let i = 0; i < 7; i++) chain[i].addSubIssue(chain[i + 1]);
  expect(() => chain[7].addSubIssue(chain[8])).toThrow('Validation Failed');
  for (let i = 0; i < 100; i++) chain[8].addSubIssue(repo.openIssue());
  expect(() => chain[8].addSubIssue(repo.openIssue())).toThrow('Validation Failed');
});

test("reports a collaborator's permission in the older roles", async ({ github }) => {
  github.createRepo('acme/shop', { permissions: { lead: 'maintain' } });
  const outsider = github.addUser('outsider');
  github.addUser('lead');
  const ask = (login, account) => call(github, `GET /collaborators/${login}/permission`, {}, account);
  expect((await ask('lead')).data).toMatchObject({ permission: 'write', role_name: 'maintain' });
  expect((await ask('outsider')).data.permission).toBe('read');
  expect((await ask('nobody')).status).toBe(404);
  expect((await ask('lead', outsider)).status).toBe(403);
});
