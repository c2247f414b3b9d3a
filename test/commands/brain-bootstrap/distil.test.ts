import { expect, test } from 'vitest';
import { distil } from '../../../src/commands/brain/bootstrap/distil.ts';
import { Secrets } from '../../../src/core/secrets.ts';

const UNIT = { key: 'pr-1', title: 'Pool', source: 'o/r#1', pieces: [{ kind: 'comment', about: {}, text: 'Said' }] };
const draft = (title) => ({ rationale: '', title, summary: title, body: title });
const verdict = (name, kind, more = {}) => ({ path: `memory/${name}.md`, verdict: kind, reason: 'Gone', ...more });

async function run(drafts, verdicts, pages = []) {
  const answers = [{ patterns: [], memory: [], ...drafts }, { verdicts }];
  const asked = [];
  const sessions = { run: async (session) => ({ answer: answers[asked.push(session) - 1] }) };
  const context = { sessions, tiers: {}, codeTools: [], secrets: new Secrets() } as never;
  return { ...(await distil(UNIT, { pages, wikiPaths: [], wiki: undefined }, context)), asked };
}

test('only a page that the review accepts or rewrites passes', async () => {
  const { pages, rejected, proposed } = await run(
    { memory: ['one', 'two', 'three', 'four', 'five', 'six'].map(draft) },
    [
      verdict('one', 'accept'),
      verdict('two', 'revise', { memory: { title: 'Second', summary: 'Mended.', body: 'Checked.' } }),
      verdict('three', 'accept'),
      verdict('three', 'reject'),
      verdict('five', 'revise'),
      verdict('six', 'revise', { memory: { title: 'six', summary: 'Key', body: `ghp_${'a1'.repeat(18)}` } }),
      verdict('unasked', 'revise', { memory: draft('unasked') }),
    ],
  );
  expect(proposed).toBe(6);
  expect(pages.map(({ path }) => path)).toEqual(['memory/one.md', 'memory/second.md']);
  expect(pages[1].text).toBe('# Second\n\n**Summary**: Mended.\n\nChecked.\n');
  expect(rejected.map(({ path, reason }) => `${path}: ${reason}`)).toEqual([
    'memory/three.md: Gone',
    'memory/four.md: the review gave no verdict',
    'memory/five.md: the review asked for a revision and gave none',
    'memory/six.md: it holds a secret (github-token)',
  ]);
});

test('a pattern is proposed once, and needs its own verdict', async () => {
  const texts = { area: 'data', hint: 'SQL', what_to_check: 'Use the builder.', why_it_matters: '', not_a_finding: '' };
  const pattern = { rationale: '', name: 'No raw SQL', severity: 'WARNING', applies_to_paths: [], ...texts };
  const path = 'review_patterns/no-raw-sql.md';
  const { pages, rejected } = await run({ patterns: [pattern, pattern] }, [verdict('', 'accept', { path })]);
  expect(pages).toMatchObject([{ path, text: expect.stringMatching(/^# Review Pattern: No raw SQL/) }]);
  expect(rejected).toEqual([{ path, reason: `it is named like ${path}` }]);
});

test('new names are ASCII', async () => {
  const { rejected } = await run({ memory: ['Café über alles', '接続', '超时', 'DB 连池'].map(draft) }, []);
  expect(rejected.map(({ path }) => path).join(' ')).toMatch(
    /^memory\/cafe-uber-alles.md memory\/page-\w{8}.md memory\/page-\w{8}.md memory\/db-\w{8}.md$/,
  );
});

test('a unit that yields nothing takes one session, whose size does not follow the number of pages', async () => {
  const pagesOf = (length) =>
    Array.from({ length }, (_, n) => ({ id: `memory/${n}.md`, title: `Page ${n}`, summary: 'x'.repeat(99), text: '' }));
  const { asked } = await run({}, [], pagesOf(5000));
  expect(asked).toHaveLength(1);
  expect(asked[0].data.join('').length).toBeLessThan(22 * 1024);
});
