import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';

const ROOT = join(import.meta.dirname, '..');
const PAGES = readdirSync(join(ROOT, 'docs'), { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);

const tokensOf = (page) => new MarkdownIt({ html: true }).parse(readFileSync(join(ROOT, page), 'utf8'), {});

function relativeLinks(page) {
  return tokensOf(page)
    .flatMap((token) => token.children ?? [])
    .flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? [])
    .filter((target) => !URL.canParse(target))
    .map(decodeURIComponent);
}

/** The ids that GitHub gives a page's headings. */
function anchorsOf(page) {
  const slugs = tokensOf(page)
    .filter((_, index, tokens) => tokens[index - 1]?.type === 'heading_open')
    .map(({ children }) => (children ?? []).map(({ content }) => content).join(''))
    .map((text) => text.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, ''))
    .map((text) => text.replaceAll(' ', '-'));
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier > 0 ? `${slug}-${earlier}` : slug;
  });
}

function resolves(page, link) {
  const [path, anchor] = link.split('#');
  const target = path ? join(dirname(page), path) : page;
  return existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor));
}

test.for(['README.md', ...PAGES])('every link in %s resolves', (page) => {
  expect(relativeLinks(page).filter((link) => !resolves(page, link))).toEqual([]);
});

test('the README lists every page', () => {
  const manual = PAGES.filter((page) => dirname(page) === 'docs');
  const listed = relativeLinks('README.md');
  expect(manual).not.toEqual([]);
  expect(manual.filter((page) => !listed.includes(page))).toEqual([]);
});
