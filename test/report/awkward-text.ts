import fc from 'fast-check';
import { expect } from 'vitest';

const PIECES = [
  ...[
    '`',
    '``',
    '```',
    '````',
    '~~~',
    '\\',
    '|',
    '*',
    '**',
    '_',
    '#',
    '# ',
    '- ',
    '1. ',
    '> ',
    '---',
    '===',
    ':-',
    '|-|',
  ],
  ...[
    '\n',
    '\n',
    '\n\n',
    '\r',
    '\t',
    ' ',
    '    ',
    '\u00a0',
    '\u2028',
    '\u200b',
    '\u202e',
    '\x1b[2J',
    '\x9b',
    '😀',
    '漢',
  ],
  ...['@', '@octocat', '&#64;', '&commat;', 'a', '<', '<b>', '<!--', '-->', '<!-- planwerk-agent -->', '[', ']', '!'],
  ...['![x](http://localhost/x.png)', '[x]: /y', 'http://localhost/', '::', '::error::', '##[', 'suggestion', '[!TIP]'],
];

const awkwardText = fc
  .array(fc.constantFrom(...PIECES), { maxLength: 14, size: 'max' })
  .map((pieces) => pieces.join(''));

export function forAwkwardText(numRuns: number, check: (text: string) => void): void {
  fc.assert(fc.property(awkwardText, check), { seed: 7, numRuns });
}

export function expectSafeInLog(output: string): void {
  expect(output).not.toMatch(/(?![\n\t])[\p{Cc}\u202e]/u);
  expect(output).not.toContain('##[');
  expect(output.split('\n').filter((line) => /^::.*::/s.test(line.trimStart()))).toEqual([]);
}
