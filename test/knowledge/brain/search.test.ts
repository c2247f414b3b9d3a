import { mkdtempSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { test as base, expect } from 'vitest';
import { Database } from '../../../src/knowledge/search/sqlite.ts';
import { item, writeMirror } from './support.ts';

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's dependencies from this pattern
  mirrorOf: async ({}, use) => {
    const cache = mkdtempSync(join(tmpdir(), 'planwerk-search-'));
    await use((items, files) => writeMirror(cache, items, files));
    rmSync(cache, { recursive: true });
  },
});

test.for([
  ['The connections were retried', 'retry'],
  ['call parseHTTPResponse first', 'http'],
  ['call parseHTTPResponse first', 'parsehttpresponse'],
  ['set read_timeout', 'readTimeout'],
  ['set readTimeout', '"read timeout"'],
  ['a connection', 'connecti*'],
  ['Crème brûlée', 'CREME'],
  ['Creme', 'cre\u0300me'],
  ['Die Straße in Łódź', '"strasse in lodz"'],
  ['Ошибка соединения', 'ошибка'],
  ['数据库连接超时了', '超时'],
  ['数据库连接超时了', '"连接超时"'],
  ['数据库连接超时了', '了'],
  ['使用Redis缓存', 'redis'],
  ['データベースの接続が切れる', '接続'],
  ['データベースの接続が切れる', 'ﾃﾞｰﾀ'],
  ['서버에서 오류가 발생', '오류'],
  ['การเชื่อมต่อล้มเหลว', 'เชื่อมต่อ'],
  ['डेटाबेस में त्रुटि', 'त्रुटि'],
  ['خَطَأ في الاتصال', 'خطأ'],
  ['the pool is full', '“pool is”'],
])('%s is found by %s', async ([text, query], { mirrorOf }) => {
  const { search } = mirrorOf([item(1, { body: 'Nothing here', comments: ['Nor there', text] }), item(2)]);
  expect(await search(query)).toMatchObject([{ id: 'issues/1.md:3', excerpt: text }]);
});

test('a phrase needs its order, within one block, and a prefix is not stemmed', async ({ mirrorOf }) => {
  const { numbers } = mirrorOf([
    item(1, { body: 'pool connection runtime' }),
    item(2, { comments: ['the connection', 'pool size'] }),
    item(3, { body: 'connection pool, running' }),
  ]);
  expect(await numbers('"connection pool"')).toEqual([3]);
  expect(await numbers('running*')).toEqual([3]);
});

test('a title outranks a body, and the excerpt is where the words are', async ({ mirrorOf }) => {
  const filler = 'word '.repeat(200);
  const { search } = mirrorOf([
    item(1, { title: 'Slow', body: `${filler}deadlock ${filler}` }),
    item(2, { title: 'Deadlock', body: `${filler}slow ${filler}` }),
  ]);
  const [first, second] = await search('deadlock');
  expect(first.id).toBe('issues/2.md:0');
  expect(second.excerpt).toMatch(/^….*deadlock.*…$/);
  expect(second.excerpt.split(' ')).toHaveLength(40);
});

test('filters', async ({ mirrorOf }) => {
  const { numbers, show } = mirrorOf(
    [
      item(1, { title: 'cache', labels: ['Bug', 'Größe'] }),
      item(2, { title: 'cache', labels: ['bug'], kind: 'pull', state: 'merged' }),
    ],
    { 'wiki/memory/Our-rules.md': '# One\n```\n# code\n```\n## Two\ncache\n' },
  );
  expect(await numbers('cache', { types: ['pull', 'wiki'] })).toEqual([2, 0]);
  expect(await numbers('cache', { state: 'merged' })).toEqual([2]);
  expect(await numbers('cache', { labels: ['BUG', 'GRÖßE'] })).toEqual([1]);
  expect(await numbers('cache', { limit: 1 })).toHaveLength(1);
  expect(await show('wiki/memory/Our-rules.md:2')).toMatchObject({ title: 'Our rules', text: '## Two\ncache' });
});

test('any query is data', async ({ mirrorOf }) => {
  const { numbers, directory } = mirrorOf([item(1, { body: 'near and not needle' })]);
  expect(await numbers('needle NOT near')).toEqual([1]);
  const { ino } = statSync(join(directory, 'index.sqlite'));
  const syntax = fc.constantFrom(...`" ' * ( ) ^ - + : { } ; \0 \ud800 ¶ title: NEAR( AND OR --`.split(' '), ' ');
  const query = fc.array(fc.oneof(syntax, fc.string({ unit: 'binary', maxLength: 3 }))).map((parts) => parts.join(''));
  await fc.assert(
    fc.asyncProperty(query, async (text) => void expect(await numbers(`needle ${text}`)).toEqual([1])),
    { seed: 6, numRuns: 150 },
  );
  expect(statSync(join(directory, 'index.sqlite')).ino).toBe(ino);
  await expect(numbers('x '.repeat(1001))).rejects.toThrow('longer than 2000');
});

test('a secret is neither shown nor found, and a link in the wiki is not followed', async ({ mirrorOf }) => {
  const tail = 'q7'.repeat(18);
  const { search, directory } = mirrorOf([item(1, { title: `ghp_${tail}`, body: `leaked gh\x1bp_${tail}` })], {
    'wiki/Keys.md': `ghp_${tail}`,
    'outside.txt': 'outside',
  });
  symlinkSync('../outside.txt', join(directory, 'wiki/Link.md'));
  expect(await search(`q7q7* ${tail} outside`)).toEqual([]);
  expect(await search('leaked')).toMatchObject([{ excerpt: 'leaked [REDACTED:github-token]' }]);
  expect(readFileSync(join(directory, 'index.sqlite')).includes('q7q7')).toBe(false);
});

test('only what changed is indexed again', async ({ mirrorOf }) => {
  const { numbers, directory, context, warnings } = mirrorOf([1, 2, 3].map((n) => item(n, { body: `old${n} old` })));
  await numbers('old');
  const read = [];
  context.redact = (text) => read.push(text) && text;
  mirrorOf([item(2, { body: 'fresh' })], { 'issues/4.md': 'garbage' });
  rmSync(join(directory, 'issues/3.md'));
  expect(await numbers('old')).toEqual([1]);
  expect(await numbers('fresh')).toEqual([2]);
  expect(read).toEqual(['Untitled', 'fresh']);
  expect(warnings).toEqual([expect.stringContaining('issues/4.md is not searched')]);
});

test.for(
  Object.entries({
    garbage: (file) => writeFileSync(file, 'not a database'.repeat(500)),
    empty: (file) => writeFileSync(file, ''),
    'damaged past its first pages': (file) => writeFileSync(file, readFileSync(file).fill(255, 8192)),
    'of another version': (file) => new Database(file).script(`update about set version = '0'; delete from files`),
  }),
)('an index that is %s is rebuilt', async ([, damage], { mirrorOf }) => {
  const { numbers, directory } = mirrorOf([item(1, { body: 'needle' })]);
  await numbers('needle');
  damage(join(directory, 'index.sqlite'));
  expect(await Promise.all([numbers('needle'), numbers('needle')])).toEqual([[1], [1]]);
  expect(statSync(join(directory, 'index.sqlite')).mode & 0o777).toBe(0o600);
});

test('a phrase can end in a prefix', async ({ mirrorOf }) => {
  const { numbers } = mirrorOf([
    item(1, { body: 'The connection pooling leaks.' }),
    item(2, { body: 'A pool, and a connection.' }),
  ]);
  expect(await numbers('"connection po*"')).toEqual([1]);
});
