import { expect, test } from 'vitest';
import { renderMarks } from '../../../src/commands/address/records.ts';
import { selectThreads } from '../../../src/commands/address/select.ts';

const comment = (id, author, body = 'Text.') => ({ id, author, body, url: '', ours: author === 'us' });
const thread = (...comments) => ({ id: 'PRRT_a', path: 'a.js', resolved: false, comments });
const marker = (upTo) => `Done.\n\n${renderMarks([{ thread: 'PRRT_a', comment: upTo, outcome: 'answered' }])}`;
const FINDING = 'A finding.\n\n<!-- planwerk-agent-inline -->';
const CRITERIA = {
  named: [],
  others: true,
  committed: [],
  reported: [],
  canWrite: async (login) => login === 'writer',
};

async function placed(only, criteria = {}) {
  const selection = await selectThreads([only] as never, { ...CRITERIA, ...criteria } as never);
  return Object.entries(selection).find(([, list]) => list.length > 0)?.[0] ?? 'skipped';
}

test.each([
  ["another workflow's comment from our account", 'untrusted', [comment(1, 'us')]],
  ['a deleted account', 'untrusted', [comment(1, undefined)]],
  ["an outsider's thread that a writer joined", 'untrusted', [comment(1, 'outsider'), comment(2, 'writer')]],
  ['our finding', 'skipped', [comment(1, 'us', FINDING)]],
  ['our finding that only an outsider answered', 'skipped', [comment(1, 'us', FINDING), comment(2, 'outsider')]],
  ['our finding that a writer answered', 'open', [comment(1, 'us', FINDING), comment(2, 'writer')]],
  ["an outsider's marker", 'open', [comment(1, 'writer'), comment(2, 'outsider', marker(1))]],
  ["a colleague's run", 'earlier', [comment(1, 'writer'), comment(2, 'writer', marker(1))]],
  [
    'an outsider after our reply',
    'earlier',
    [comment(1, 'writer'), comment(2, 'us', marker(1)), comment(3, 'outsider')],
  ],
  [
    'a comment made during our session',
    'open',
    [comment(1, 'writer'), comment(2, 'writer'), comment(3, 'us', marker(1))],
  ],
])('%s is %s', async (_, expected, comments) => {
  expect(await placed(thread(...comments))).toBe(expected);
});

test.each([
  'PRRT_a',
  '5000000002',
  'r5000000002',
  'https://github.com/o/r/pull/1#discussion_r5000000002',
  'https://github.com/o/r/pull/1/files#r5000000002',
  'https://api.github.com/repos/o/r/pulls/comments/5000000002',
])('--thread %s takes a resolved thread of an outsider', async (written) => {
  const only = { ...thread(comment(5000000001, 'outsider'), comment(5000000002, 'outsider')), resolved: true };
  expect(await placed(only, { named: [written], others: false })).toBe('open');
});

test('a resolved thread needs --include-resolved', async () => {
  const only = { ...thread(comment(1, 'writer')), resolved: true };
  expect([await placed(only), await placed(only, { includeResolved: true })]).toEqual(['skipped', 'open']);
});

test("a pull request's URL names no thread", async () => {
  await expect(placed(thread(comment(1, 'writer')), { named: ['https://github.com/o/r/pull/1'] })).rejects.toThrow(
    'is no review thread',
  );
});
