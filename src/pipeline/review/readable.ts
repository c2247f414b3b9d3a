import { type ChangedFile, type DiffLine, linesOf } from '../../core/change.ts';
import { maskShapes } from '../../core/redact.ts';
import type { Analysis } from '../../core/report.ts';
import { MAX_FILE_BYTES } from '../../git/diff.ts';
import type { Exclusion } from './exclusions.ts';
import { withoutOutputs } from './notebook.ts';
import { MAX_PART_CHARACTERS } from './partition.ts';
import type { Scope } from './scope.ts';

export type MissingFile = Analysis['gates']['files']['missing'][number];

/** Of code that is gone or unchanged, this much says what it was. A session can read the rest. */
const DELETED_FILE_LINES = 200;
const OLD_LINE_CHARACTERS = 2000;
const NEW_LINE_CHARACTERS = MAX_PART_CHARACTERS / 2;
/** An embedded picture or font, which no reader learns anything from. */
const ENCODED_DATA = /(?<=;base64,)[A-Za-z0-9+/=]{2000,}/g;
export const GARBLED = 'code that is not UTF-8 text, such as UTF-16';
const EXCLUSION_HINT =
  'if it is generated, mark it linguist-generated in .gitattributes, which --diff-exclusions leaves out';

/** Sorts files into those a session is given and those that are listed with a reason. One read in part is in both. */
export async function sortReadable(
  scope: Scope,
  exclusions: Exclusion[],
): Promise<{ readable: ChangedFile[]; missing: MissingFile[] }> {
  const excluded = new Set(exclusions.map(({ path }) => path));
  const readable: ChangedFile[] = [];
  const missing: MissingFile[] = [];
  for (const file of scope.files.filter(({ path }) => !excluded.has(path))) {
    const obstacle = obstacleOf(file);
    if (obstacle) {
      missing.push({ file: file.path, ...obstacle });
      continue;
    }
    const shown = abridged(file.path.endsWith('.ipynb') ? await withoutOutputs(file, scope) : file);
    readable.push(shown);
    const cut = linesOf(shown).find(({ text }) => text.length > NEW_LINE_CHARACTERS);
    if (!cut) continue;
    const reason = `line ${cut.headLine} was read only up to ${NEW_LINE_CHARACTERS} characters; ${EXCLUSION_HINT}`;
    missing.push({ file: file.path, status: 'unreported', reason });
  }
  return { readable, missing };
}

function obstacleOf({ content }: ChangedFile): Omit<MissingFile, 'file'> | undefined {
  if (content === 'binary') return { status: 'skipped', reason: 'binary' };
  if (content === 'garbled') return { status: 'unreported', reason: `${GARBLED}; save it as UTF-8` };
  if (content !== 'oversized') return undefined;
  return { status: 'unreported', reason: `larger than ${MAX_FILE_BYTES / 2 ** 20} MB; ${EXCLUSION_HINT}` };
}

function abridged(file: ChangedFile): ChangedFile {
  const limit = file.status === 'deleted' ? DELETED_FILE_LINES : Infinity;
  if (limit === Infinity && linesOf(file).every(({ text }) => text.length <= OLD_LINE_CHARACTERS)) return file;
  const hunks = file.hunks.map((hunk) => ({ lines: hunk.lines.slice(0, limit).map(abridgedLine) }));
  return { ...file, hunks, abridged: file.hunks.some((hunk) => hunk.lines.length > limit) };
}

function abridgedLine(line: DiffLine): DiffLine {
  if (line.text.length <= OLD_LINE_CHARACTERS) return line;
  const limit = line.kind === 'added' ? NEW_LINE_CHARACTERS : OLD_LINE_CHARACTERS;
  // Masked before the cut, since part of a secret is not recognised.
  const text = maskShapes(line.text.replace(ENCODED_DATA, '(data left out)'));
  return { ...line, text: text.length > limit ? `${text.slice(0, limit)} (line cut)` : text };
}
