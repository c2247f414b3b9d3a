import { blocksOf } from '../markdown.ts';

const WORD = /[\p{L}\p{N}_.@/+-]+/gu;
const LINK = /\bhttps?:\/\/\S+/g;

/**
 * The words of a page's prose that could be paths: those with a slash, and file names in backticks. Only history can
 * tell which of them are.
 */
export function mentionedPaths(pageText: string): string[] {
  const paths = new Set<string>();
  for (const { kind, text } of blocksOf(pageText.split('\n'))) {
    if (kind !== 'line') continue;
    for (const [index, part] of text.replace(LINK, '').split('`').entries()) {
      const inCode = index % 2 === 1;
      for (const word of part.match(WORD) ?? []) {
        const path = word.replace(/^\.\//, '').replace(/\/?\.{0,3}$/, '');
        const isPath = path.includes('/') || (inCode && /.[./]/.test(word));
        if (isPath && path !== '' && !path.startsWith('/')) paths.add(path);
      }
    }
  }
  return [...paths];
}
