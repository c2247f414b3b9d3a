import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { changedPages, refreshPages } from '../../../src/commands/brain/bootstrap/refresh.ts';
import { bindWiki } from '../../../src/commands/brain/bootstrap/state.ts';
import { hashOf, Store } from '../../../src/commands/brain/bootstrap/store.ts';
import { directorySource } from '../../../src/knowledge/directory-source.ts';

const PATH = 'memory/a.md';
const MARKER = '<!-- planwerk-agent: captured from o/r#1 -->\n\n';
const stateWith = (more) => JSON.stringify({ version: 1, repo: 'o/r', ...more });

/** Paths are relative to the state directory; the wiki is `../wiki`. */
function setUp(files) {
  const cwd = mkdtempSync(join(tmpdir(), 'bootstrap-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const at = (path) => join(cwd, '.planwerk-brain-sync', path);
  for (const [path, text] of Object.entries<string>(files).filter(([, text]) => text !== undefined)) {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), text);
  }
  const log = { warn: () => {} } as never;
  const open = () =>
    Store.open({ cwd, log, signal: new AbortController().signal, defer: onTestFinished } as never, 'O/r');
  const refreshed = async () => {
    const store = await open();
    await refreshPages(store, directorySource(at('../wiki')), log);
    return store;
  };
  return { at, open, refreshed, read: (path) => readFileSync(at(path), 'utf8') };
}

test.for([
  ['the wiki changed', 'base\n', 'base\n', `${MARKER}theirs\n`, 'theirs\n', []],
  ['we changed', 'base\n', 'ours\n', `${MARKER}base\n`, 'ours\n', [false]],
  ['both changed', 'base\n', 'ours\n', 'theirs\n', 'ours\n', [true]],
  ['both changed alike', 'base\n', 'same\n', 'same\n', 'same\n', []],
  ['an editor saved CRLF and a BOM', 'base\n', '\ufeffbase\r\n', 'base\n', 'base\n', []],
  ['the wiki deleted', 'base\n', 'base\n', undefined, undefined, []],
  ['the wiki deleted what we changed', 'base\n', 'ours\n', undefined, 'ours\n', [true]],
  ['we deleted', 'base\n', undefined, 'base\n', 'base\n', []],
  ['we dropped a new page', undefined, undefined, undefined, undefined, []],
  ['both added', undefined, 'ours\n', 'theirs\n', 'ours\n', [true]],
  ['the base covers the marker', `${MARKER}base\n`, 'ours\n', `${MARKER}base\n`, 'ours\n', [false]],
] as const)('refresh: %s', async ([, base, ours, theirs, result, diverged]) => {
  const store = await setUp({
    'state.json': stateWith({ pages: { [PATH]: { source: 'o/r#1', base_sha256: hashOf(base) } } }),
    [`pages/${PATH}`]: ours,
    [`../wiki/${PATH}`]: theirs,
  }).refreshed();
  expect((await store.read([PATH])).get(PATH)).toBe(result);
  expect((await changedPages(store)).map(({ record }) => record.diverged)).toEqual(diverged);
});

test('an unlisted file becomes an orphan and replaces no earlier one', async () => {
  const { refreshed, read } = setUp({ [`pages/${PATH}`]: 'new', [`orphans/${PATH}`]: 'old' });
  await refreshed();
  expect([read(`orphans/${PATH}`), read(`orphans/${PATH}.2`), read('.gitignore')]).toEqual(['old', 'new', '*\n']);
});

test('pages that a killed run had not yet written arrive, and overwrite no hand edit', async () => {
  const pending = [
    { path: PATH, was: '', text: 'a' },
    { path: 'memory/b.md', was: hashOf('old'), text: 'b' },
  ];
  const { open, read } = setUp({ 'state.json': stateWith({ pending }), 'pages/memory/b.md': 'mine' });
  await open();
  expect([`pages/${PATH}`, 'pages/memory/b.md', 'orphans/memory/b.md'].map(read)).toEqual(['a', 'mine', 'b']);
  expect(read('state.json')).not.toContain('pending');
});

test("the Go tool's state opens and is kept", async () => {
  const finished = { title: 'T', proposed: 1, accepted: 1, finished_at: '2026-07-01T10:00:00.123456789+02:00' };
  const state = {
    version: 1,
    repo: 'o/r',
    wiki_repo: 'o/r',
    wiki_commit: 'c'.repeat(40),
    units: [
      { key: 'issue-1', prs: [2], rejected: null, ...finished },
      { key: 'commits-aaaaaaaaaaaa-bbbbbbbbbbbb', commits: 3, rejected: [{ path: PATH, reason: 'No' }], ...finished },
    ],
    pages: { [PATH]: { source: 'o/r#1', base_sha256: '', diverged: false } },
    usage: { calls: 2, input_tokens: 10 },
  };
  const { refreshed, read } = setUp({ 'state.json': JSON.stringify(state), [`pages/${PATH}`]: '# A\n' });
  const store = await refreshed();
  expect(JSON.parse(read('state.json'))).toEqual(state);
  expect(await changedPages(store)).toMatchObject([{ path: PATH, text: '# A\n' }]);
  expect(() => bindWiki(store.state, { kind: 'github', server: '', repo: 'o/docs' })).toThrow('the wiki of o/r');
});

test.for([
  [stateWith({ repo: 'o/other' }), 'belongs to o/other'],
  [stateWith({ version: 2, units: 1 }), 'A newer planwerk-agent'],
  ['{"version": 1, "re', 'is damaged'],
  ['null', 'is damaged'],
  [stateWith({ pages: { 'memory/../../x.md': {} } }), 'is damaged'],
])('refuses and keeps the state %s', async ([text, message]) => {
  const { open, read } = setUp({ 'state.json': text });
  await expect(open()).rejects.toThrow(message);
  expect(read('state.json')).toBe(text);
});

test('refuses a linked folder', async () => {
  const { open, at } = setUp({ 'state.json': stateWith({}) });
  symlinkSync(at('..'), at('pages'));
  await expect(open()).rejects.toThrow('pages is a symlink');
});
