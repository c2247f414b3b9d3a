import { posix } from 'node:path';
import type { FileSource } from '../../core/files.ts';
import { blocksOf, headingOf } from '../../knowledge/markdown.ts';
import { MARKDOWN_EXTENSION, type Page, readPages, type Warn } from '../../knowledge/page.ts';

const FOLDER = '.planwerk/out-of-scope';
const MAX_IDEAS = 100;

export interface RejectedIdea extends Page {
  /** Its first heading, or else its file's name. */
  name: string;
}

/** The ideas that the team has turned down. */
export async function readRejectedIdeas(files: FileSource, warn: Warn): Promise<RejectedIdea[]> {
  const entries = (await files.list(FOLDER)).filter(
    ({ path, kind }) => kind === 'file' && posix.dirname(path) === FOLDER && MARKDOWN_EXTENSION.test(path),
  );
  if (entries.length > MAX_IDEAS) {
    warn(`${FOLDER} has ${entries.length} files, and only the first ${MAX_IDEAS} are read. Merge or remove some.`);
  }
  const pages = await readPages(files, entries.slice(0, MAX_IDEAS), (path, problem) => warn(`${path}: ${problem}`));
  return pages.filter(({ text }) => text.trim() !== '').map((page) => ({ ...page, name: nameOf(page) }));
}

function nameOf({ path, text }: Page): string {
  const heading = [...blocksOf(text.split('\n'))].map(headingOf).find(Boolean);
  return heading?.title || posix.parse(path).name.replace(/[-_]/g, ' ');
}
