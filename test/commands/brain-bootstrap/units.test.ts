import fc from 'fast-check';
import { expect, test } from 'vitest';
import { documentUnits, findDocuments } from '../../../src/commands/brain/bootstrap/documents.ts';
import { materialOf } from '../../../src/commands/brain/bootstrap/material.ts';
import { historyUnits } from '../../../src/commands/brain/bootstrap/units.ts';
import { Secrets } from '../../../src/core/secrets.ts';

const redact = new Secrets().redact;
const day = (n) => new Date(Date.UTC(2024, 0, n)).toISOString();
const sha = (n) => String(n).padStart(12, '0').padEnd(40, 'a');
const item = (kind, number, more = {}) => ({
  kind,
  number,
  title: `Item ${number}`,
  state: kind === 'pull' ? 'merged' : 'closed',
  closedAt: day(number),
  mergedAt: '',
  labels: [],
  closedByPrs: [],
  closesIssues: [],
  blocks: [{ kind: 'body', text: '' }],
  ...more,
});
function history(items, prs) {
  const commits = prs.map((pr, n) => ({ sha: sha(n), committedAt: day(n), pr }));
  return { items, commits, messages: new Map(commits.map((commit) => [commit.sha, 'Change'])) } as never;
}
const filesOf = (files) =>
  ({
    list: async () => Object.keys(files).map((path) => ({ path, kind: 'file', size: files[path].length })),
    read: async (entries) => entries.map(({ path }) => Buffer.from(files[path])),
  }) as never;

test('an issue takes what closed it; bots, open and unmerged work make no unit', () => {
  const items = [
    item('issue', 4, { closedByPrs: [2, 7], closerCommit: sha(0) }),
    item('issue', 5, { closedByPrs: [2] }),
    item('pull', 2),
    item('pull', 3),
    item('pull', 6, { authorIsBot: true }),
    item('pull', 7, { state: 'closed' }),
    item('issue', 8, { state: 'open' }),
  ];
  const units = historyUnits('o/r', history(items, [0, 0, 2, 3]), []);
  expect(units.map(({ key, prs, commits }) => [key, prs, commits])).toEqual([
    ['commits-000000000001-000000000001', undefined, [sha(1)]],
    ['pr-3', undefined, undefined],
    ['issue-4', [2], [sha(0)]],
    ['issue-5', undefined, undefined],
  ]);
});

test('however history grows between runs, each commit is read once', () => {
  const property = (prs, cut, count, listed) => {
    const first = historyUnits('o/r', history([], prs.slice(0, cut)), []).slice(0, count);
    const finished = first.map(({ key, commits }) => ({ key, commits: listed ? commits : commits?.length }));
    const all = [...first, ...historyUnits('o/r', history([], prs), finished)];
    expect(all.flatMap(({ commits }) => commits)).toEqual(prs.flatMap((pr, n) => (pr ? [] : [sha(n)])));
    expect(all.filter(({ pieces }) => pieces.length > 25)).toEqual([]);
  };
  const pr = fc.integer({ min: -30, max: 1 }).map((n) => Math.max(n, 0));
  const prs = fc.array(pr, { maxLength: 120, size: 'max' });
  fc.assert(fc.property(prs, fc.nat(120), fc.nat(5), fc.boolean(), property), { seed: 6 });
});

test('a long discussion keeps its start, its end and every description, within the caps', () => {
  const pieces = Array.from({ length: 41 }, (_, n) => ({
    kind: 'comment',
    about: {},
    text: `[${n}] ${'é'.repeat(40_000)}`,
    leads: n === 20,
  }));
  const material = materialOf(pieces, redact);
  expect(Buffer.byteLength(material)).toBeLessThanOrEqual(384 * 1024);
  expect(material.match(/\[\d+\]/g)?.join('')).toBe('[0][1][2][3][4][5][20][36][37][38][39][40]');
});

test('a secret at the cut is redacted whole', () => {
  const text = `${'x '.repeat(16_324)}ghp_${'a1'.repeat(18)} ${'y'.repeat(500)}`;
  expect(materialOf([{ kind: 'comment', about: {}, text }], redact)).not.toContain('ghp_');
});

test('documents are found by name, or as the user names them', async () => {
  const paths = ['docs/ADR/1.MD', 'decision-log.md', 'cadre/x.md', 'vendor/a/adr/1.md', 'adr/a.png', 'rfc/1.rst'];
  const code = filesOf(Object.fromEntries(paths.map((path) => [path, 'x'])));
  const found = async (...named) => (await findDocuments(code, named)).map(({ path }) => path);
  expect(await found()).toEqual(['docs/ADR/1.MD', 'decision-log.md']);
  expect(await found('./cadre/', 'rfc\\1.rst', 'cadre/x.md')).toEqual(['cadre/x.md', 'rfc/1.rst']);
});

test('a log keeps its keys when it grows, or is saved with CRLF and a BOM', async () => {
  const log = (count) => Array.from({ length: count }, (_, n) => `## ${n}\n\n${'word '.repeat(600)}\n\n`).join('');
  const unitsOf = async (text) => {
    const code = filesOf({ 'adr.md': text });
    return documentUnits('o/r', code, await findDocuments(code, []), { warn: expect.unreachable, redact });
  };
  const keys = async (text) => (await unitsOf(text)).map(({ key }) => key);
  expect((await unitsOf(log(12))).map(({ pieces }) => pieces[0].text.split('\n')[0])).toEqual([
    '## 0',
    '## 5',
    '## 10',
  ]);
  expect((await keys(log(20))).slice(0, 2)).toEqual((await keys(log(12))).slice(0, 2));
  expect(await keys(`\ufeff${log(12).replaceAll('\n', '\r\n')}`)).toEqual(await keys(log(12)));
});
