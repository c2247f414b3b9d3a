import { expect } from 'vitest';
import { test } from '../support/world.ts';
import { call, numbered, openPull } from './client.ts';

const at = (anchor) => ({ path: 'a.txt', body: 'Here', ...anchor });
const review = async (github, fields, account = github.actions) =>
  (await call(github, 'POST /pulls/1/reviews', { event: 'COMMENT', body: 'Summary', ...fields }, account)).status;

test('takes anchors within one hunk', async ({ github }) => {
  const pull = openPull(github);
  const anchors = [{ line: 10 }, { line: 46 }, { start_line: 10, line: 16 }, { line: 13, side: 'LEFT' }];
  expect(await review(github, { comments: anchors.map(at) })).toBe(200);
  expect(pull.threads.map(({ original }) => original)).toMatchObject(anchors);
});

test('one bad anchor refuses the whole review', async ({ github }) => {
  const pull = openPull(github);
  for (const anchor of [
    { line: 9 },
    { line: 17 },
    { line: 108 },
    { start_line: 15, line: 41 },
    { start_line: 13, line: 13 },
    { line: 13, path: 'nope.txt' },
    { line: 13, side: 'right' },
    { line: 13, body: '' },
    { subject_type: 'file' },
    {},
  ]) {
    expect(await review(github, { comments: [at({ line: 12 }), at(anchor)] }), JSON.stringify(anchor)).toBe(422);
  }
  expect([pull.reviews, pull.threads]).toEqual([[], []]);
});

test('anchors are checked against the given commit, across a rename', async ({ github }) => {
  const pull = openPull(github);
  const commit_id = pull.headSha;
  pull.repo.commit('feature', { 'a.txt': null, 'ü [x].txt': numbered(120).replace('line 100\n', 'third\n') });
  expect(await review(github, { comments: [at({ line: 13 })] })).toBe(422);
  expect(await review(github, { comments: [at({ line: 13 })], commit_id })).toBe(200);
  expect(await review(github, { comments: [at({ path: 'ü [x].txt', line: 100 })] })).toBe(200);
  expect(await review(github, { comments: [at({ path: 'ü [x].txt', line: 13 })] })).toBe(422);
  expect(await review(github, { commit_id: pull.baseSha })).toBe(422);
});

test('an author may only comment, and a comment needs a body', async ({ github }) => {
  openPull(github);
  const statuses = [];
  for (const event of ['APPROVE', 'REQUEST_CHANGES', 'COMMENT'])
    statuses.push(await review(github, { event }, github.user));
  expect(statuses).toEqual([422, 422, 200]);
  expect(await review(github, { body: undefined })).toBe(422);
  expect(await review(github, { event: 'PRAISE' })).toBe(422);
});

test("a pending review is private, and blocks its author's next one", async ({ github }) => {
  const pull = openPull(github);
  pull.startPendingReview({ author: github.user, comments: [at({ line: 13 })] });
  expect((await call(github, 'GET /pulls/1/reviews')).data).toMatchObject([{ state: 'PENDING' }]);
  expect((await call(github, 'GET /pulls/1/reviews', {}, github.actions)).data).toEqual([]);
  expect((await call(github, 'GET /pulls/1/comments', {}, github.actions)).data).toEqual([]);
  expect(await review(github, {}, github.user)).toBe(422);
  expect(await review(github, {})).toBe(200);
});

test("a reply goes to a thread's first comment only", async ({ github }) => {
  const [first] = openPull(github).startThread(at({ line: 13 })).comments;
  const reply = (id) => call(github, `POST /pulls/1/comments/${id}/replies`, { body: 'Done' });
  const { data } = await reply(first.id);
  expect(data).toMatchObject({ in_reply_to_id: first.id, line: 13 });
  expect((await reply(data.id)).status).toBe(422);
});

test.for([
  ['three lines are added above', (text) => `a\nb\nc\n${text}`, [15, 17]],
  ['a line is added just above', (text) => text.replace('line 12\n', 'new\nline 12\n'), [13, 15]],
  ['a line is added just below', (text) => text.replace('line 14\n', 'line 14\nnew\n'), [12, 14]],
  ['the line above is deleted', (text) => text.replace('line 11\n', ''), [11, 13]],
  ['a line is added inside', (text) => text.replace('first\n', 'first\nnew\n'), undefined],
  ['its last line changes', (text) => text.replace('line 14\n', 'new\n'), undefined],
  ['the file is deleted', () => null, undefined],
])('follows a thread on lines 12-14 when %s', ([, edit, lines], { github }) => {
  const pull = openPull(github);
  const thread = pull.startThread(at({ start_line: 12, line: 14 }));
  pull.repo.commit('feature', { 'a.txt': edit(pull.repo.read('a.txt', 'feature')) });
  expect(thread.current && [thread.current.start_line, thread.current.line]).toEqual(lines);
});
