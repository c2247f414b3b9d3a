import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { item, writeMirror } from '../knowledge/brain/support.ts';
import { test } from '../support/world.ts';
import { profile, record, succeed, timesBareNode } from './measure.ts';

const DATA = fileURLToPath(new URL('../../../shared/data/search/', import.meta.url));

/** Seeded words whose frequencies fall off as those of a language do. */
function prose() {
  let state = 6;
  const word = () => {
    state = (state * 48271) % 2147483647;
    return `w${Math.floor(30_000 ** (state / 2147483647)).toString(36)}`;
  };
  return (words) => Array.from({ length: words }, word).join(' ');
}

test.skipIf(!existsSync(DATA))('recall on duplicate issues (needs ../shared/data)', async ({ world }) => {
  const lines = readFileSync(`${DATA}hadoop-issues.jsonl`, 'utf8').trim().split('\n');
  const issues = lines.map((line) => JSON.parse(line));
  const titles = new Map(issues.map(({ id, title }) => [id, title]));
  const pairs = JSON.parse(readFileSync(`${DATA}hadoop-duplicates.json`, 'utf8'));
  const { numbers } = writeMirror(
    world.cacheDir,
    issues.map(({ id, title, body }) => item(id, { title, body: body ?? '' })),
  );
  const ranks = [];
  for (const [asked, wanted] of pairs.flatMap((pair) => [pair, pair.toReversed()])) {
    const hits = await numbers(titles.get(asked).replace(/["*]/g, ' '), { limit: 11 });
    ranks.push(
      hits
        .filter((id) => id !== asked)
        .slice(0, 10)
        .indexOf(wanted) + 1,
    );
  }
  const found = ranks.filter(Boolean);
  console.log(`       MRR@10: ${(found.reduce((sum, rank) => sum + 1 / rank, 0) / ranks.length).toFixed(3)}`);
  record('search, recall@10', found.length / ranks.length, { atLeast: 0.78 });
});

test('search over 100,000 blocks', async ({ world }) => {
  const words = prose();
  let blocks = 0;
  const block = (length) => `${words(length)} everywhere${blocks++ % 51 === 0 ? ' seldom' : ''}`;
  const items = Array.from({ length: 20_000 }, (_, index) =>
    item(index + 1, { title: block(8), body: block(100), comments: [block(60), block(60), block(60)] }),
  );
  writeMirror(world.cacheDir, items);
  const { milliseconds, megabytes } = await profile(world, ['brain', 'search', 'acme/shop', 'seldom']);
  console.log(`       building the index: ${(milliseconds / 1000).toFixed(1)} s, ${megabytes.toFixed(0)} MB`);
  for (const [word, share, atMost] of [
    ['seldom', '2%', 5],
    ['everywhere', 'all', 10],
  ]) {
    const search = async () =>
      expect((await succeed(world, ['brain', 'search', 'acme/shop', word])).stdout).toContain('10 hits');
    record(`search, a word in ${share} of 100,000 blocks`, await timesBareNode(world, search), { atMost, unit: '×' });
  }
});

test('sync of 2,500 items', async ({ world, github }) => {
  const words = prose();
  const repo = github.createRepo('acme/shop', { files: { 'a.ts': 'one\n' }, wiki: { 'Home.md': '# Home\n' } });
  repo.commit('feature', { 'a.ts': 'two\n' });
  for (let number = 1; number <= 2500; number++) {
    const fields = { title: words(8), body: words(300), labels: ['bug'] };
    const opened = number % 5 < 2 ? repo.openPull({ ...fields, head: 'feature' }) : repo.openIssue(fields);
    for (let count = number % 250 === 0 ? 120 : number % 8; count > 0; count--) opened.comment(words(80));
    if (number % 10 === 0) opened.startThread({ path: 'a.ts', line: 1, body: words(40) }).reply(words(40));
  }
  const first = await profile(world, ['brain', 'sync', 'acme/shop']);
  expect(first.stdout).toContain('2500 in the mirror (1500 issues, 1000 pull requests)');
  record('first sync of 2,500 items, requests', github.requests({}).length, { atMost: 150 });
  record('first sync of 2,500 items, memory', first.megabytes, { atMost: 300, unit: ' MB' });
  github.clearLog();
  expect((await succeed(world, ['brain', 'sync', 'acme/shop'])).stdout).toContain('0 fetched');
  record('sync with nothing changed, API requests', github.requests({ kind: 'api' }).length, { atMost: 3 });
});
