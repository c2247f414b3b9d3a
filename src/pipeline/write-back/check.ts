import { findSecret } from '../../core/redact.ts';
import type { Proposal } from '../../core/report.ts';
import { stripControl } from '../../core/text.ts';
import { blocksOf, headingOf } from '../../knowledge/markdown.ts';
import { MARKDOWN_EXTENSION, MAX_PAGE_BYTES } from '../../knowledge/page.ts';
import { FOLDERS } from './edit.ts';

const MAX_PATH_BYTES = 255;

/** Why a page may not go into a wiki, to follow its path in a message. Undefined when it may. */
export function checkProposal({ path, kind, body }: Pick<Proposal, 'path' | 'kind' | 'body'>): string | undefined {
  return checkPath(path) ?? (kind === 'new' ? checkNewName(path) : undefined) ?? checkBody(path, body);
}

/** What holds for every page that is written or deleted. */
export function checkPath(path: string): string | undefined {
  const [folder = '', ...names] = path.split('/');
  if (!FOLDERS.includes(folder) || names.length === 0) return 'it is outside memory/ and review_patterns/';
  if (names.some((name) => name === '' || name.startsWith('.')) || /[\\\p{Cc}]/u.test(path)) {
    return 'its path is not a plain, normalised one';
  }
  if (!MARKDOWN_EXTENSION.test(path)) return 'its name does not end in .md';
  if (folder === 'memory' && names.length > 1) return 'pages in a subfolder of memory/ are never read';
  return undefined;
}

function checkNewName(path: string): string | undefined {
  if (Buffer.byteLength(path) > MAX_PATH_BYTES) return `its path is longer than ${MAX_PATH_BYTES} bytes`;
  if (/[:*?"<>|\p{Cf}\p{Cs}]/u.test(path)) return 'its name has a character that wikis do not allow';
  if (findSecret(path)) return 'its name holds a secret';
  return undefined;
}

function checkBody(path: string, body: string): string | undefined {
  const size = Buffer.byteLength(body);
  if (size > MAX_PAGE_BYTES) return `its ${size} bytes are over the limit of 64 KB`;
  if (body.trim() === '') return 'it is empty';
  const secret = findSecret(body) ?? /\[REDACTED:([\w-]+)\]/.exec(body)?.[1];
  if (secret) return `it holds a secret (${secret})`;
  const text = body.replaceAll('\r\n', '\n');
  if (stripControl(text) !== text) return 'it holds control characters, which a diff would not show';
  if (path.startsWith('review_patterns/') && !hasPatternTitle(text)) {
    return 'it does not parse as a pattern, since it does not start with "# Review Pattern: <name>"';
  }
  return undefined;
}

function hasPatternTitle(text: string): boolean {
  for (const block of blocksOf(text.split('\n'))) {
    const heading = headingOf(block);
    if (heading) return heading.level === 1 && /^review pattern ?:\s*\S/i.test(heading.title);
  }
  return false;
}
