import { posix } from 'node:path';
import MarkdownIt from 'markdown-it';
import { isPageId } from '../pages/page-id.ts';

// HTML stays text, and an image becomes a link, so a page can run and load nothing.
const markdown = new MarkdownIt({ html: false }).disable('image');

/** HTML for the web page. Links are resolved from the page `id`; one that leads to no page or site is left as text. */
export function renderMarkdown(text: string, id: string): string {
  const tokens = markdown.parse(text.replace(/^<!--.*-->$/gm, ''), {});
  for (const token of tokens.flatMap(({ children }) => children ?? [])) {
    if (token.type !== 'link_open') continue;
    const href = targetOf(String(token.attrGet('href')), id);
    token.attrs = href ? [['href', href]] : [];
  }
  return markdown.renderer.render(tokens, markdown.options, {});
}

function targetOf(href: string, from: string): string | undefined {
  if (/^https?:\/\//i.test(href)) return href;
  const path = (href.split('#')[0] ?? '').replace(/\.md$/, '');
  const page = [posix.join(posix.dirname(from), path), path.replace(/^\//, '')].find(isPageId);
  return page && `#/${page}`;
}

/** An excerpt without its Markdown. It may end in the middle of a link. */
export function plainText(text: string): string {
  const tokens = markdown.parseInline(text, {}).flatMap(({ children }) => children ?? []);
  return tokens
    .map(({ type, content }) => (type.endsWith('break') ? ' ' : content))
    .join('')
    .replace(/\]\(\S*/g, ']');
}
