import { posix } from 'node:path';
import MarkdownIt from 'markdown-it';
import { blocksOf } from '../../../knowledge/markdown.ts';
import { isPageId } from '../pages/page-id.ts';

// HTML stays text, and an image becomes a link, so a page can run and load nothing.
const markdown = new MarkdownIt({ html: false, linkify: true }).disable('image');
// `cart.py` is a file, not a site in Paraguay.
markdown.linkify.set({ fuzzyLink: false });

/** HTML for the web page. Links are resolved from the page `id`; one that leads to no page or site is left as text. */
export function renderMarkdown(text: string, id: string): string {
  const comments = [...blocksOf(text.split('\n'))].filter(
    (block) => block.kind === 'comment' && block.text.trimEnd().endsWith('-->'),
  );
  const lines = text.split('\n');
  for (const { start, end } of comments) lines.fill('', start, end);
  const tokens = markdown.parse(lines.join('\n'), {});
  for (const [index, token] of tokens.entries()) {
    if (token.type === 'heading_open')
      token.attrSet('data-anchor', anchorOf(plainText(tokens[index + 1]?.content ?? '')));
    for (const link of (token.children ?? []).filter(({ type }) => type === 'link_open')) {
      const href = targetOf(String(link.attrGet('href')), id);
      link.attrs = href ? [['href', href]] : [];
    }
  }
  return markdown.renderer.render(tokens, markdown.options, {});
}

/** As GitHub names a heading. */
function anchorOf(heading: string): string {
  return heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, '')
    .replaceAll(' ', '-');
}

function targetOf(href: string, from: string): string | undefined {
  if (/^(https?:\/\/|mailto:)/i.test(href)) return href;
  const [file = '', anchor] = href.split('#');
  const path = file.replace(/\.md$/, '');
  const page = path === '' ? from : [posix.join(posix.dirname(from), path), path.replace(/^\//, '')].find(isPageId);
  return page && `#/${page}${anchor ? `?at=${anchor}` : ''}`;
}

/** An excerpt without its Markdown. It may end in the middle of a link. */
export function plainText(text: string): string {
  const tokens = markdown.parseInline(text, {}).flatMap(({ children }) => children ?? []);
  return tokens
    .map(({ type, content }) => (type.endsWith('break') ? ' ' : content))
    .join('')
    .replace(/\]\(\S*/g, ']');
}
