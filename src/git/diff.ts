import { parsePatch, type StructuredPatchHunk } from 'diff';
import pLimit from 'p-limit';
import type { ChangedFile, DiffLine, Hunk } from '../core/change.ts';
import { UserError } from '../core/errors.ts';
import { isText, isUnreadableCode, SNIFFED_BYTES } from '../core/file-kinds.ts';
import { inBackground } from '../core/once.ts';
import { wholeHunk } from '../core/patch.ts';
import { type Git, GitError } from './git.ts';

export const MAX_CHANGED_FILES = 20_000;
export const MAX_PATCH_BYTES = 64 * 1024 * 1024;
/** Each line costs memory, however short it is. */
export const MAX_LINES = 3_000_000;
/** A larger file is not compared. */
export const MAX_FILE_BYTES = 4 * 1024 * 1024;
/** As on GitHub, whose inline comments must lie within these hunks. */
export const GITHUB_CONTEXT_LINES = 3;

interface RawEntry {
  baseMode: string;
  headMode: string;
  objects: string[];
  status: string;
  path: string;
  previousPath?: string;
}

const CONFIG = { 'core.bigFileThreshold': String(MAX_FILE_BYTES), 'diff.suppressBlankEmpty': 'false' };
const STATUSES: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted', R: 'renamed' };
const CONTENTS: Record<string, ChangedFile['content']> = { '120000': 'symlink', '160000': 'submodule' };
const ABSENT = '000000';

/** What changed between two commits or trees. Refuses a change past the limits above before parsing it. */
export async function readChange(repository: Git, base: string, head: string, context: number): Promise<ChangedFile[]> {
  const git = repository.with({ config: CONFIG });
  const compare = ['diff-tree', '-r', '-M', '-l5000', '--ignore-submodules=none', base, head];
  const patching = inBackground(git.run([...compare, '-p', `-U${context}`], { maxBytes: MAX_PATCH_BYTES }));
  const entries = parseRaw(await git.text([...compare, '--raw', '-z']));
  if (entries.length > MAX_CHANGED_FILES) {
    throw tooLarge(`${entries.length} files, and the limit is ${MAX_CHANGED_FILES}`);
  }
  const patch = await patching;
  if (patch.stopped) throw tooLarge(`a patch of more than ${MAX_PATCH_BYTES / 2 ** 20} MB, which is the limit`);
  if (patch.exitCode !== 0) throw new GitError('diff-tree', patch.stderr);
  if (exceedsLineLimit([patch.stdout])) throw tooLarge(`a patch of more than ${MAX_LINES} lines, which is the limit`);

  // Names come from the raw list, which has no quoting; the patch has the same files in the same order.
  const sections = patch.stdout.toString().split(/(?<=\n)(?=diff --git )/);
  let next = 0;
  const files = entries.map((entry) => {
    // A change of type, such as a file that became a symlink, is printed as a deletion and an addition.
    const count = entry.status === 'T' ? 2 : 1;
    next += count;
    return changedFile(entry, sections.slice(next - count, next));
  });
  await lookIntoBinaries(git, entries, files, context);
  return files;
}

export function exceedsLineLimit(texts: Uint8Array[]): boolean {
  let lines = 0;
  for (const bytes of texts)
    for (let at = bytes.indexOf(10); at >= 0; at = bytes.indexOf(10, at + 1)) if (++lines > MAX_LINES) return true;
  return false;
}

function tooLarge(what: string): UserError {
  return new UserError(`This is too large to review: it has ${what}. Split it, or compare with a nearer base.`);
}

function parseRaw(output: string): RawEntry[] {
  const fields = output.split('\0');
  const entries: RawEntry[] = [];
  for (let at = 0; at < fields.length - 1; ) {
    const [baseMode = '', headMode = '', from = '', to = '', score = ''] = (fields[at++] ?? '').slice(1).split(' ');
    const status = score.charAt(0);
    const previousPath = status === 'R' ? fields[at++] : undefined;
    entries.push({ baseMode, headMode, objects: [from, to], status, previousPath, path: fields[at++] ?? '' });
  }
  return entries;
}

function changedFile(entry: RawEntry, sections: string[]): ChangedFile {
  const { baseMode, headMode } = entry;
  const binary = sections.at(-1)?.includes('\nBinary files ');
  const modeChanged = baseMode !== headMode && baseMode !== ABSENT && headMode !== ABSENT;
  return {
    path: entry.path,
    previousPath: entry.previousPath,
    status: STATUSES[entry.status] ?? 'modified',
    content: binary ? 'binary' : (CONTENTS[headMode === ABSENT ? baseMode : headMode] ?? 'text'),
    modeChange: modeChanged ? { from: baseMode, to: headMode } : undefined,
    hunks: binary ? [] : sections.flatMap(hunksOf),
  };
}

function hunksOf(section: string): Hunk[] {
  const start = section.indexOf('\n@@ ');
  return start < 0 ? [] : parsePatch(section.slice(start + 1)).flatMap((patch) => patch.hunks.map(numberLines));
}

function numberLines(hunk: StructuredPatchHunk): Hunk {
  let baseLine = hunk.oldStart;
  let headLine = hunk.newStart;
  const lines: DiffLine[] = [];
  for (const line of hunk.lines) {
    const text = line.slice(1, line.endsWith('\r') ? -1 : undefined);
    if (line[0] === '+') lines.push({ kind: 'added', text, headLine: headLine++ });
    else if (line[0] === '-') lines.push({ kind: 'removed', text, baseLine: baseLine++ });
    else if (line[0] !== '\\') lines.push({ kind: 'context', text, baseLine: baseLine++, headLine: headLine++ });
  }
  return { lines };
}

/** Git calls a file binary when it is merely large, has a NUL byte, or has a `-diff` attribute on this machine. */
async function lookIntoBinaries(git: Git, entries: RawEntry[], files: ChangedFile[], context: number): Promise<void> {
  const suspects = files.flatMap((file, index) =>
    file.content === 'binary' && file.status !== 'deleted' ? [{ file, objects: entries[index]?.objects ?? [] }] : [],
  );
  if (suspects.length === 0) return;
  const input = `${suspects.flatMap(({ objects }) => objects).join('\n')}\n`;
  const sizes = (await git.text(['cat-file', '--batch-check=%(objectsize)'], { input })).split('\n').map(Number);
  await pLimit(4).map(suspects, async ({ file, objects: [before = '', after = ''] }, index) => {
    const { stdout: start } = await git.run(['cat-file', 'blob', after], { maxBytes: SNIFFED_BYTES });
    if (!isText(start)) file.content = isUnreadableCode(file.path, start) ? 'garbled' : 'binary';
    else if (sizes.slice(index * 2, index * 2 + 2).some((size) => size > MAX_FILE_BYTES)) file.content = 'oversized';
    else Object.assign(file, { content: 'text', hunks: await compareAsText(git, before, after, context) });
  });
}

async function compareAsText(git: Git, before: string, after: string, context: number): Promise<Hunk[]> {
  if (/^0+$/.test(before)) return [wholeHunk((await git.bytes(['cat-file', 'blob', after])).toString())];
  const options = ['--text', '--no-color', '--no-ext-diff', '--no-textconv', `-U${context}`];
  return hunksOf((await git.bytes(['diff', ...options, before, after])).toString());
}
