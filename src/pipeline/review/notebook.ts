import type { ChangedFile, DiffLine, Hunk } from '../../core/change.ts';
import { splitLines } from '../../core/patch.ts';
import type { Tree } from '../../git/tree.ts';
import type { Scope } from './scope.ts';

/** In the notebook, its `cells`, and one cell. */
const CELL_DEPTH = 3;
const OPENS_OUTPUTS = /^\s*"(outputs|attachments)": *[[{]\s*$/;

/** A Jupyter notebook's cells without what they printed. The lines keep their numbers, so findings can be placed. */
export async function withoutOutputs(file: ChangedFile, { head, base }: Scope): Promise<ChangedFile> {
  const [inHead, inBase] = await Promise.all([
    outputLines(head, file.path),
    outputLines(base, file.previousPath ?? file.path),
  ]);
  const isOutput = ({ headLine, baseLine = 0 }: DiffLine): boolean =>
    headLine === undefined ? inBase.has(baseLine) : inHead.has(headLine);
  const hunks: Hunk[] = [];
  for (const { lines } of file.hunks) {
    hunks.push({ lines: [] });
    for (const line of lines) {
      if (!isOutput(line)) hunks.at(-1)?.lines.push(line);
      else if (hunks.at(-1)?.lines.length) hunks.push({ lines: [] });
    }
  }
  return { ...file, hunks: hunks.filter(({ lines }) => lines.some(({ kind }) => kind !== 'context')) };
}

/** Goes by JSON's brackets, not by indentation, so that code cannot pass for output. */
async function outputLines(tree: Tree | undefined, path: string): Promise<Set<number>> {
  const entry = await tree?.find(path);
  const [bytes] = tree && entry ? await tree.read([entry]) : [];
  const outputs = new Set<number>();
  let depth = 0;
  let inside = false;
  for (const [index, line] of splitLines(new TextDecoder().decode(bytes)).entries()) {
    const opens = depth === CELL_DEPTH && OPENS_OUTPUTS.test(line);
    for (const [bracket] of line
      .replace(/\\./g, '')
      .replace(/"[^"]*"/g, '')
      .matchAll(/[[\]{}]/g)) {
      depth += '[{'.includes(bracket) ? 1 : -1;
      if (depth <= CELL_DEPTH) inside = false;
    }
    if (inside) outputs.add(index + 1);
    inside ||= opens;
  }
  return outputs;
}
