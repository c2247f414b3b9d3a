import pLimit from 'p-limit';
import type { ChangedFile } from '../../core/change.ts';
import { UserError } from '../../core/errors.ts';
import { isText, isUnreadableCode, SNIFFED_BYTES } from '../../core/file-kinds.ts';
import { sum } from '../../core/group.ts';
import { wholeHunk } from '../../core/patch.ts';
import { formatBytes } from '../../core/text.ts';
import { exceedsLineLimit, MAX_FILE_BYTES, MAX_LINES } from '../../git/diff.ts';
import type { Tree } from '../../git/tree.ts';
import { type Exclusion, findExclusions } from '../../pipeline/review/exclusions.ts';
import { GARBLED, type MissingFile } from '../../pipeline/review/readable.ts';

const MAX_FILES = 20_000;
/** Binary files count too, because only their bytes tell them from text. */
const MAX_READ_BYTES = 256 * 2 ** 20;
const MAX_TEXT_BYTES = 64 * 2 ** 20;
const HOW_TO_EXCLUDE = 'linguist-generated or linguist-vendored in .gitattributes';

type Entry = Awaited<ReturnType<Tree['list']>>[number];

/** A tree's files, each in one of `text`, `excluded` and `missing`. */
export interface Inventory {
  /** All of them. Only those in `text` have lines. */
  files: ChangedFile[];
  /** Read whole. */
  text: ChangedFile[];
  excluded: Exclusion[];
  missing: MissingFile[];
}

/** Refuses a tree past the limits above. What a path or an attribute excludes is neither read nor counted. */
export async function takeInventory(tree: Tree, label: string, exclude: boolean): Promise<Inventory> {
  const entries = await tree.list('');
  if (entries.length === 0) throw new UserError(`There is nothing to audit: ${label} has no files.`);
  const all = entries.map(({ path }): ChangedFile => ({ path, status: 'added', content: 'binary', hunks: [] }));
  const excluded = exclude ? await findExclusions(all, tree) : [];
  const excludedPaths = new Set(excluded.map(({ path }) => path));
  const wanted = entries.filter(({ path }) => !excludedPaths.has(path));
  const tooLarge = (amount: string, limit: string): UserError =>
    new UserError(
      `Too much to audit: ${label} has ${amount}, and the limit is ${limit}. Mark what needs no audit ${HOW_TO_EXCLUDE}${exclude ? '' : ', and drop --diff-exclusions=false'}.`,
    );
  const requireAtMost = (limit: number, counted: Entry[], what: string): void => {
    const bytes = sum(counted, ({ size }) => size);
    if (bytes > limit) throw tooLarge(`${formatBytes(bytes)} of ${what}`, `${limit / 2 ** 20} MB`);
  };
  if (wanted.length > MAX_FILES) throw tooLarge(`${wanted.length} files`, String(MAX_FILES));

  const small = wanted.filter(({ kind, size }) => kind === 'file' && size <= MAX_FILE_BYTES);
  requireAtMost(MAX_READ_BYTES, small, 'files');
  const contents = await tree.read(small);
  const read = new Map(small.map((entry, index) => [entry, contents[index] ?? new Uint8Array()]));
  const texts = new Map([...read].filter(([, bytes]) => isText(bytes)));
  requireAtMost(MAX_TEXT_BYTES, [...texts.keys()], 'text');
  if (exceedsLineLimit([...texts.values()])) throw tooLarge('too many lines', String(MAX_LINES));

  const limit = pLimit(4);
  const unread = wanted.filter((entry) => !texts.has(entry));
  const text = new Map([...texts].map(([{ path }, bytes]) => [path, wholeFile(path, bytes)]));
  return {
    files: all.map((file) => text.get(file.path) ?? file),
    text: [...text.values()],
    excluded,
    missing: await Promise.all(unread.map((entry) => limit(() => whyUnread(entry, read.get(entry), tree)))),
  };
}

function wholeFile(path: string, bytes: Uint8Array): ChangedFile {
  return { path, status: 'added', content: 'text', hunks: [wholeHunk(new TextDecoder().decode(bytes))] };
}

/** Large text and garbled code must not pass as having nothing to read. */
async function whyUnread(entry: Entry, bytes: Uint8Array | undefined, { git }: Tree): Promise<MissingFile> {
  const { path: file, kind, object } = entry;
  if (kind !== 'file') return { file, status: 'skipped', reason: kind };
  const start = bytes ?? (await git.run(['cat-file', 'blob', object], { maxBytes: SNIFFED_BYTES })).stdout;
  const unreported = (problem: string): MissingFile => ({
    file,
    status: 'unreported',
    reason: `${problem}; to leave it out, mark it ${HOW_TO_EXCLUDE}`,
  });
  if (isText(start)) return unreported(`larger than ${MAX_FILE_BYTES / 2 ** 20} MB`);
  return isUnreadableCode(file, start) ? unreported(GARBLED) : { file, status: 'skipped', reason: 'binary' };
}
