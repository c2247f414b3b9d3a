import { type ChangedFile, type DiffLine, linesOf } from '../../core/change.ts';
import type { Analysis } from '../../core/report.ts';
import { MAX_FILE_BYTES } from '../../git/diff.ts';
import type { Exclusion } from './exclusions.ts';
import { MAX_PART_CHARACTERS } from './partition.ts';
import { isCodeOrConfig } from './specialists.ts';

export type MissingFile = Analysis['gates']['files']['missing'][number];

/** Of code that is gone or unchanged, this much says what it was. A session can read the rest. */
const DELETED_FILE_LINES = 200;
const OLD_LINE_CHARACTERS = 2000;
const NOT_TEXT = 'code that git takes for binary, because of a NUL byte, UTF-16 or a -diff attribute on this machine';
const EXCLUSION_HINT =
  'if it is generated, mark it linguist-generated in .gitattributes, which --diff-exclusions leaves out';

/** Sorts files into those a session is given and those that are listed with a reason. */
export function sortReadable(
  files: ChangedFile[],
  exclusions: Exclusion[],
): { readable: ChangedFile[]; missing: MissingFile[] } {
  const excluded = new Set(exclusions.map(({ path }) => path));
  const readable: ChangedFile[] = [];
  const missing: MissingFile[] = [];
  for (const file of files.filter(({ path }) => !excluded.has(path))) {
    const obstacle = obstacleOf(file);
    if (obstacle) missing.push({ file: file.path, ...obstacle });
    else readable.push(abridged(file));
  }
  return { readable, missing };
}

function obstacleOf(file: ChangedFile): Omit<MissingFile, 'file'> | undefined {
  if (file.content === 'binary') {
    // One NUL byte in a comment makes a file binary to git, and it still runs.
    return file.status !== 'deleted' && isCodeOrConfig(file.path)
      ? { status: 'unreported', reason: NOT_TEXT }
      : { status: 'skipped', reason: 'binary' };
  }
  if (file.content === 'oversized') {
    return { status: 'unreported', reason: `larger than ${MAX_FILE_BYTES / 2 ** 20} MB; ${EXCLUSION_HINT}` };
  }
  if (linesOf(file).some((line) => line.kind === 'added' && line.text.length > MAX_PART_CHARACTERS / 2)) {
    return {
      status: 'unreported',
      reason: `has a line of over ${MAX_PART_CHARACTERS / 2} characters; ${EXCLUSION_HINT}`,
    };
  }
  return undefined;
}

function abridged(file: ChangedFile): ChangedFile {
  const limit = file.status === 'deleted' ? DELETED_FILE_LINES : Infinity;
  const hunks = file.hunks.map((hunk) => ({ lines: hunk.lines.slice(0, limit).map(abridgedLine) }));
  return { ...file, hunks, abridged: file.hunks.some((hunk) => hunk.lines.length > limit) };
}

function abridgedLine(line: DiffLine): DiffLine {
  if (line.kind === 'added' || line.text.length <= OLD_LINE_CHARACTERS) return line;
  return { ...line, text: `${line.text.slice(0, OLD_LINE_CHARACTERS)} (line cut)` };
}
