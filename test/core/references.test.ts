import { expect, test } from 'vitest';
import { parseItemRef, parseRepoRef } from '../../src/core/references.ts';
import { parseDuration } from '../../src/core/text.ts';

const serverUrl = 'https://github.com';
const repo = { owner: 'acme', name: 'shop.js' };

test.for([
  'acme/shop.js',
  'https://github.com/acme/shop.js.git',
  'github.com/acme/shop.js/',
  'git@github.com:acme/shop.js.git',
  'ssh://git@github.com:22/acme/shop.js',
])('the repository %s', (text) => {
  expect(parseRepoRef(text, serverUrl)).toEqual(repo);
});

test.for([
  'acme/shop.js#12',
  ' acme/shop.js.git#12\n',
  'https://www.github.com/acme/shop.js/pull/12/files#r1',
  '12',
  '#12',
])('the pull request %j', (text) => {
  expect(parseItemRef(text, 'pull', { serverUrl, defaultRepo: repo })).toEqual({ repo, number: 12 });
});

test.for(['', 'acme/shop', 'acme/shop#0', 'acme/..#1', '-a/b#1', 'a/b/c#1', 'https://github.com/acme/shop/pull/12x'])(
  '%j is no pull request',
  (text) => {
    expect(() => parseItemRef(text, 'pull', { serverUrl, defaultRepo: repo })).toThrow('is not a pull request');
  },
);

test('a link to an issue is called one', () => {
  expect(() => parseItemRef('https://github.com/a/b/issues/1', 'pull', { serverUrl })).toThrow(
    'is an issue, and this command needs a pull request',
  );
});

test("durations have Go's syntax", () => {
  expect(['1h30m', '1.5h', '.5s', '0', '-2ms', '1000us'].map(parseDuration)).toEqual([
    5_400_000, 5_400_000, 500, 0, -2, 1,
  ]);
  expect(['', '5', '1d', 'h', '1h 30m', '1h30'].map(parseDuration)).toEqual(Array(6).fill(undefined));
});
