import MarkdownIt from 'markdown-it';
import { describe, expect, it } from 'vitest';
import { code, codeBlock, fence, inline, labelled, prose, table, tableCell } from '../../src/report/markdown-text.ts';
import { expectSafeInLog, forAwkwardText } from './awkward-text.ts';

const markdown = new MarkdownIt({ html: true, linkify: true });
const tokensOf = (source) => markdown.parse(source, {}).flatMap((token) => [token, ...(token.children ?? [])]);
const HARMLESS =
  /^(paragraph|bullet_list|ordered_list|list_item|em|strong|link)_(open|close)$|^(inline|text|softbreak|fence|code_inline|code_block)$/;

function expectOnlyText(source) {
  const tokens = tokensOf(`${source}\n\n# End`);
  expect(tokens.slice(-4).map((token) => token.type)).toEqual(['heading_open', 'inline', 'text', 'heading_close']);
  let inLink = false;
  for (const token of tokens.slice(0, -4)) {
    expect(token.type).toMatch(HARMLESS);
    if (token.type === 'link_open') expect(token.markup).toBe('linkify');
    if (token.type.startsWith('link_')) inLink = token.type === 'link_open';
    if (token.type === 'text' && !inLink) expect(token.content).not.toMatch(/(^|\W)@[a-z0-9]/i);
    expect(token.info).not.toBe('suggestion');
  }
  expect(source).not.toContain('<!-- planwerk');
  expectSafeInLog(source);
}

describe('any text stays text', () => {
  it('in prose', () => forAwkwardText(2000, (text) => expectOnlyText(prose(text))));
  it('after a label', () => forAwkwardText(500, (text) => expectOnlyText(labelled('Problem', text))));
  it('in a line', () => forAwkwardText(1000, (text) => expectOnlyText(inline(text))));
  it('in a code span', () => forAwkwardText(500, (text) => expectOnlyText(code(text))));
  it('in a code block', () => forAwkwardText(500, (text) => expectOnlyText(codeBlock(text, text))));

  it('in a table cell', () =>
    forAwkwardText(500, (text) => {
      const html = markdown.render(table(['a', 'b'], [[tableCell(text), 'last']]));
      expect(html).toContain('<td>last</td>');
      expect(html).not.toMatch(/<b>|<!--|<img/);
    }));

  it('in a fence, byte for byte', () =>
    forAwkwardText(500, (raw) => {
      const text = `${raw.replaceAll('\r', '')}\n`;
      expect(tokensOf(fence(text, 'suggestion'))).toMatchObject([{ type: 'fence', info: 'suggestion', content: text }]);
    }));
});

describe('it stays readable', () => {
  it.each([
    'Call `a<T>(x[0]) && @b` from snake_case, or mail a@example.com (#12).',
    'Two ways:\n- **first**\n  - nested\n1. second',
    'Before\n\n```cpp\n#include <a>\n::close(fd); // @todo\n```\n\nAfter',
  ])('prose leaves alone: %s', (text) => expect(prose(text)).toBe(text));

  it.each(['Map<K, V> a[0] *p* __init__ C:\\dir\\* &amp; $a$ ~b~', '# 1', '1. a', '- a', 'a ` b', 'a #'])(
    'a heading shows %s as typed',
    (text) => expect(tokensOf(`# ${inline(text)}`)[2].content).toBe(text),
  );

  it('does not take products and globs for emphasis', () => {
    expect(markdown.renderInline(prose('w*h*d in src/*.ts, lib/*.ts'))).toBe('w*h*d in src/*.ts, lib/*.ts');
  });

  it('closes a fence that was left open, and lifts one out of a list', () => {
    expect(prose('1. Run:\n   ```sh\n   make\n     all')).toBe('1. Run:\n\n```sh\nmake\n  all\n```');
  });

  it('keeps a bare URL from swallowing the code after it', () => {
    expect(prose('http://localhost/`<b>`')).toBe('http://localhost/ `<b>`');
  });

  it('makes an empty fence for a suggestion that deletes', () => {
    expect(fence('', 'suggestion')).toBe('```suggestion\n```');
  });
});
