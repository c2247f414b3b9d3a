import { createTwoFilesPatch } from 'diff';
import type { Finding } from '../../core/report.ts';
import type { Tree } from '../../git/tree.ts';
import type { Version } from './bench.ts';
import { textOf } from './judge.ts';

export interface Edit {
  file: string;
  old: string;
  new: string;
}

/** The head with the finding's own fix in every place, if that is code. */
export async function withSuggestion(tree: Tree, finding: Finding): Promise<Version | undefined> {
  if (finding.fix_class !== 'AUTO-FIX') return undefined;
  const edits: Record<string, string> = {};
  const lowestFirst = [finding, ...(finding.other_places ?? [])].sort((a, b) => (b.line ?? 0) - (a.line ?? 0));
  for (const { file, line = 1, line_end = line, suggested_fix } of lowestFirst) {
    const text = edits[file] ?? (await textOf({ tree }, file));
    if (text === undefined || suggested_fix === undefined) continue;
    const ending = text.includes('\r\n') ? '\r\n' : '\n';
    edits[file] = text
      .split(ending)
      .toSpliced(line - 1, line_end - line + 1, ...suggested_fix.split('\n'))
      .join(ending);
  }
  return Object.keys(edits).length > 0 ? { tree, edits } : undefined;
}

/** Undefined unless each old text is there exactly once. */
export async function withEdits(tree: Tree, wanted: Edit[] = []): Promise<Version | undefined> {
  const edits: Record<string, string> = {};
  for (const { file, old, new: replacement } of wanted) {
    const text = edits[file] ?? (await textOf({ tree }, file)) ?? '';
    const spell = (code: string): string => (text.includes('\r\n') ? code.replace(/\r?\n/g, '\r\n') : code);
    const pieces = text.split(spell(old));
    if (old === '' || pieces.length !== 2) return undefined;
    edits[file] = pieces.join(spell(replacement));
  }
  return wanted.length > 0 ? { tree, edits } : undefined;
}

export async function patchOf({ tree, edits = {} }: Version): Promise<string> {
  const patches = Object.entries(edits).map(async ([file, text]) => {
    const patch = createTwoFilesPatch(
      `a/${file}`,
      `b/${file}`,
      (await textOf({ tree }, file)) ?? '',
      text,
      undefined,
      undefined,
      { context: 2 },
    );
    return patch.replace(/^=+\n/, '');
  });
  return (await Promise.all(patches)).join('');
}
