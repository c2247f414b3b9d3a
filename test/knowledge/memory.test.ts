import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { indexLine, memoryForPrompt } from '../../src/knowledge/memory/index-lines.ts';
import { loadMemory } from '../../src/knowledge/memory/load.ts';
import { collector, DATA, hasData, sourceOf } from './support.ts';

async function load(files, symlinks = []) {
  const { warnings, warn } = collector();
  const pages = await loadMemory(sourceOf(files, symlinks), warn);
  return { pages, lines: pages.map(indexLine), warnings };
}

it.each([
  ['# Pin  it\n\n**Summary**: Exact\tversions.\n# Later', 'Pin it | Exact versions.'],
  ['\ufeff# Pin\r\n**Summary:** Exact.\r\n', 'Pin | Exact.'],
  ['<!-- marker -->\n---\n# comment\nkey: 1\n---\n# Pin', 'Pin'],
  ['---\n# Pin\n\nProse between rules.\n\n---\n', 'Pin'],
  ['````md\n```\n# no\n**Summary**: no\n```\n````\n~~~\n# no\n~~~\n# Pin', 'Pin'],
  ['```inline``` code\n# Pin', 'a'],
  ['## Second level\n**Summary**: Exact.', 'a | Exact.'],
  [`# a${'é'.repeat(200)}`, `a${'é'.repeat(149)}...`],
  [`# ${'a'.repeat(300)}`, 'a'.repeat(300)],
])('indexes %j', async (text, line) => {
  expect(await load({ 'memory/a.md': text })).toMatchObject({ lines: [`- a.md: ${line}`], warnings: [] });
});

it('takes the Markdown pages below the folder, in byte order', async () => {
  const others = { 'memory/sub/c.md': 'x', 'memory/d.txt': 'x', 'memory/blank.md': ' \n', 'memory/l.md': 'x' };
  const result = await load({ 'memory/a.md': '\nx\r\ny\n', 'memory/B.MD': 'x', ...others }, ['memory/l.md']);
  expect(result).toMatchObject({
    lines: ['- B.MD: B', '- a.md: a', '- sub/c.md: c'],
    warnings: [expect.stringContaining('l.md: it is a symlink')],
  });
  expect(result.pages[1].body).toBe('x\ny');
});

it.each([
  [{ 'memory/a.md': 'x'.repeat(65_537) }, /memory\/a.md.*64 KB/],
  [{ 'memory/a.md': Buffer.from([0xff]) }, /memory\/a.md.*UTF-8/],
  [{ 'memory/a\u001b.md': 'x' }, /memory\/a\?.md.*control character/],
  [{ memory: 'elsewhere' }, /symlink/],
])('warns about what it skips (%#)', async (files, message) => {
  expect(await load(files, ['memory'])).toMatchObject({ pages: [], warnings: [expect.stringMatching(message)] });
});

it('stops at 16 MB', async () => {
  const page = 'x'.repeat(65_536);
  const { pages, warnings } = await load(
    Object.fromEntries(Array.from({ length: 260 }, (_, n) => [`memory/${n}.md`, page])),
  );
  expect(pages).toHaveLength(256);
  expect(warnings).toEqual([expect.stringMatching(/16 MB.*: 4\./)]);
});

it('lists the first 64 KB, then the 20 most relevant of the rest, then a count', () => {
  const pages = Array.from({ length: 400 }, (_, n) => ({
    name: `${1000 + n}.md`,
    title: 'x'.repeat(244),
    body: 'Filler',
  }));
  pages[399].body = 'Invoices are immutable.';
  const { warnings, warn } = collector();
  expect(memoryForPrompt(pages.slice(0, 256), '', warn)).toBe(pages.slice(0, 256).map(indexLine).join('\n'));
  expect(memoryForPrompt(pages, 'updateInvoice()', warn).split('\n')).toEqual([
    ...[...pages.slice(0, 275), pages[399]].map(indexLine),
    '',
    'Pages not listed: 124',
  ]);
  expect(warnings).toEqual([expect.stringContaining('124 of 400')]);
});

it.skipIf(!hasData)('titles 19 real decision records', async () => {
  const texts = readdirSync(`${DATA}/decisions`).map((name) => [
    `memory/${name}`,
    readFileSync(`${DATA}/decisions/${name}`, 'utf8'),
  ]);
  const { pages, warnings } = await load(Object.fromEntries(texts));
  expect(warnings).toEqual([]);
  expect(pages).toHaveLength(19);
  // In each record the title is the line right after the front matter.
  expect(pages.map(({ title }) => title)).toEqual(texts.map(([, text]) => /\n---\n# (.*)/.exec(text)[1]));
});
