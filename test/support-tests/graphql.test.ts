import { expect } from 'vitest';
import { graphqlRateLimit, test } from '../support/world.ts';
import { octokit, openPull } from './client.ts';

const inRepo = (selection) => `{ repository(owner: "acme", name: "shop") { ${selection} } }`;
const inPull = (selection) => inRepo(`pullRequest(number: 1) { ${selection} }`);
const read = async (github, selection, account) =>
  (await octokit(github, account).graphql(inPull(selection))).repository.pullRequest;

test('a bot has two spellings, and viewerDidAuthor needs neither', async ({ github }) => {
  const pull = openPull(github);
  const { id } = pull.comment('Ours', { author: github.actions });
  pull.comment('Gone', { author: null });
  const { viewer } = await octokit(github, github.actions).graphql('{ viewer { login } }');
  expect(viewer.login).toBe('github-actions[bot]');
  const fields = 'databaseId fullDatabaseId body viewerDidAuthor author { __typename login }';
  const { comments } = await read(github, `comments(first: 5) { nodes { ${fields} } }`, github.readOnly);
  expect(comments.nodes).toMatchObject([
    {
      databaseId: id,
      fullDatabaseId: `${id}`,
      viewerDidAuthor: true,
      author: { __typename: 'Bot', login: 'github-actions' },
    },
    { body: 'Gone', viewerDidAuthor: false, author: null },
  ]);
});

test('pages forwards and backwards', async ({ github }) => {
  const pull = openPull(github);
  for (const body of 'abcde') pull.comment(body);
  const page = async (args) => {
    const selection = 'nodes { body } pageInfo { hasNextPage hasPreviousPage startCursor endCursor }';
    const { nodes, pageInfo } = (await read(github, `comments(${args}) { ${selection} }`)).comments;
    return { text: nodes.map(({ body }) => body).join(''), ...pageInfo };
  };
  const start = await page('first: 3');
  expect(start).toMatchObject({ text: 'abc', hasNextPage: true });
  expect(await page(`first: 100, after: "${start.endCursor}"`)).toMatchObject({ text: 'de', hasNextPage: false });
  const end = await page('last: 2');
  expect(await page(`last: 2, before: "${end.startCursor}"`)).toMatchObject({ text: 'bc', hasPreviousPage: true });
  expect(await read(github, 'comments { totalCount }')).toEqual({ comments: { totalCount: 5 } });
});

test.for([
  [inPull('nope'), 'Cannot query field "nope"'],
  [inPull('comments(first: 101) { totalCount }'), 'exceeds the limit of 100'],
  [inPull('comments { nodes { id } }'), 'must provide a `first` or `last`'],
  [inPull('comments(first: 1, after: "x") { totalCount }'), 'valid cursor'],
  [inRepo('issue(number: 1) { id }'), 'Could not resolve to an Issue'],
])('refuses %s', async ([query, message], { github }) => {
  openPull(github);
  await expect(octokit(github).graphql(query)).rejects.toThrow(message);
  expect(github.log[0].status).toBe(200);
});

test('needs a token with access, and quota', async ({ github }) => {
  openPull(github, { private: true });
  await expect(read(github, 'id', null)).rejects.toMatchObject({ status: 401 });
  await expect(read(github, 'id', github.addUser('outsider'))).rejects.toMatchObject({
    errors: [{ type: 'NOT_FOUND' }],
  });
  github.inject({ path: '/graphql' }, graphqlRateLimit());
  await expect(read(github, 'id')).rejects.toMatchObject({ errors: [{ type: 'RATE_LIMIT' }] });
});

test('threads show pushes, replies and who resolved them', async ({ github }) => {
  const pull = openPull(github);
  const oid = pull.headSha;
  const [moved] = [13, 43].map((line) => pull.startThread({ path: 'a.txt', line, body: 'Bug', author: github.user }));
  pull.startPendingReview({ comments: [{ path: 'a.txt', line: 12, body: 'Draft' }] });
  moved.reply('Intended', { author: 'outsider' });
  moved.resolve();
  pull.repo.commit('feature', { 'a.txt': `top\n${pull.repo.read('a.txt', 'feature').replace('second', 'fixed')}` });
  const { reviewThreads, reviews } = await read(
    github,
    `reviews(first: 9, states: [COMMENTED, PENDING]) { nodes { commit { oid } } }
     reviewThreads(first: 9) { nodes { isResolved isOutdated resolvedBy { login } path line originalLine
       comments(first: 9) { nodes { body viewerDidAuthor originalCommit { oid } } } } }`,
  );
  const nodes = [
    { body: 'Bug', viewerDidAuthor: true, originalCommit: { oid } },
    { body: 'Intended', viewerDidAuthor: false },
  ];
  expect(reviewThreads.nodes).toMatchObject([
    {
      isResolved: true,
      resolvedBy: { login: 'maintainer' },
      isOutdated: false,
      line: 14,
      originalLine: 13,
      comments: { nodes },
    },
    { isResolved: false, resolvedBy: null, isOutdated: true, line: null, originalLine: 43, path: 'a.txt' },
  ]);
  expect(reviews.nodes).toEqual(Array(3).fill({ commit: { oid } }));
});

test('resolving a thread takes write access', async ({ github }) => {
  const thread = openPull(github).startThread({ path: 'a.txt', line: 13, body: 'Bug' });
  const mutate = (name, account, id = thread.nodeId) =>
    octokit(github, account).graphql(
      `mutation ($id: ID!) { done: ${name}(input: { threadId: $id }) { thread { isResolved } } }`,
      { id },
    );
  await expect(mutate('resolveReviewThread', github.readOnly)).rejects.toThrow('not accessible by integration');
  await expect(mutate('resolveReviewThread', github.addUser('outsider'))).rejects.toThrow('may not resolve');
  await expect(mutate('resolveReviewThread', github.actions, thread.comments[0].nodeId)).rejects.toThrow(
    'Could not resolve',
  );
  expect((await mutate('resolveReviewThread', github.actions)).done.thread.isResolved).toBe(true);
  expect(thread.resolvedBy.login).toBe('github-actions[bot]');
  expect((await mutate('unresolveReviewThread', github.user)).done.thread.isResolved).toBe(false);
});

test('an issue names its last editor', async ({ github }) => {
  const issue = github.createRepo().openIssue({ body: 'Old' });
  issue.edit({ body: 'New', editor: 'outsider' });
  const fields = 'body state author { login } editor { login }';
  const query = `{ repository(owner: "acme", name: "shop") { issue(number: 1) { ${fields} } } node(id: "${issue.nodeId}") { __typename } }`;
  expect(await octokit(github).graphql(query)).toEqual({
    repository: {
      issue: { body: 'New', state: 'OPEN', author: { login: 'developer' }, editor: { login: 'outsider' } },
    },
    node: { __typename: 'Issue' },
  });
});

test('a valid field that the fake lacks is a problem, not null', async ({ github }) => {
  openPull(github);
  await expect(read(github, 'milestone { id }')).rejects.toThrow('no resolver for PullRequest.milestone');
  expect(github.problems.splice(0)).toHaveLength(1);
});
