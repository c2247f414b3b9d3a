import { findSecret, findSecretOrMask } from '../../core/redact.ts';
import type { Proposal } from '../../core/report.ts';
import { stripControl } from '../../core/text.ts';
import { blocksOf, headingOf } from '../../knowledge/markdown.ts';
import { MARKDOWN_EXTENSION, MAX_PAGE_BYTES } from '../../knowledge/page.ts';
import { parsePattern } from '../../knowledge/patterns/parse.ts';
import { compileRules } from '../../knowledge/rules/run.ts';
import { FOLDERS } from './edit.ts';

const MAX_PATH_BYTES = 255;

const NO_PATTERN = 'it does not parse as a pattern, since it does not start with "# Review Pattern: <name>"';

type Page = Pick<Proposal, 'path' | 'kind' | 'body'>;

/** Why a page may not go into a wiki, to follow its path in a message. Undefined when it may. */
export async function checkPage(page: Page): Promise<string | undefined> {
  return checkProposal(page) ?? (isPatternPath(page.path) ? checkPattern(page) : undefined);
}

/** The part of `checkPage` that needs no parser. */
export function checkProposal({ path, kind, body }: Page): string | undefined {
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
  const secret = findSecretOrMask(body);
  if (secret) return `it holds a secret (${secret})`;
  const text = body.replaceAll('\r\n', '\n');
  if (stripControl(text) !== text) return 'it holds control characters, which a diff would not show';
  return isPatternPath(path) && !mayHavePatternTitle(text) ? NO_PATTERN : undefined;
}

function isPatternPath(path: string): boolean {
  return path.startsWith('review_patterns/');
}

function mayHavePatternTitle(text: string): boolean {
  return [...blocksOf(text.split('\n'))].some((block) =>
    /review[ -]pattern ?:/i.test(block.kind === 'front-matter' ? block.text : (headingOf(block)?.title ?? '')),
  );
}

/** Reads it as a review would. An update need only stay a pattern, since a flaw in it may be its author's. */
async function checkPattern({ path, kind, body }: Page): Promise<string | undefined> {
  const flaws: string[] = [];
  const note = (flaw: string): void => void flaws.push(flaw.replace(/^page(:\d+)?: /, '').replace(/\.$/, ''));
  const pattern = await parsePattern(body.replaceAll('\r\n', '\n'), { tier: 'wiki', path, origin: 'page' }, note);
  if (!pattern) return NO_PATTERN;
  if (kind === 'update') return undefined;
  await compileRules([pattern], note);
  return flaws[0] && `it does not parse as a pattern: ${flaws[0]}`;
}
