import { structuredPatch } from 'diff';
import type { EditPlan } from './plan.ts';

/** Comparing is quadratic in the number of differing lines. */
const MAX_EDIT_LENGTH = 1000;

/** A unified diff. A deleted page is only named. */
export function renderDiff(changes: EditPlan['changes']): string {
  return changes
    .flatMap(({ edit: { path, content }, before }) => [
      `--- ${before === undefined ? '/dev/null' : `a/${path}`}`,
      `+++ ${content === undefined ? '/dev/null' : `b/${path}`}`,
      ...(content === undefined ? [] : hunkLines(before ?? '', content)),
    ])
    .join('\n');
}

function hunkLines(before: string, after: string): string[] {
  const options = { context: 3, stripTrailingCr: true, maxEditLength: MAX_EDIT_LENGTH };
  const patch = structuredPatch('', '', before, after, '', '', options);
  if (!patch) return [...marked('-', before), ...marked('+', after)];
  return patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldLines ? oldStart : 0},${oldLines} +${newStart},${newLines} @@`,
    ...lines,
  ]);
}

function marked(mark: string, text: string): string[] {
  return text === ''
    ? []
    : text
        .trimEnd()
        .split('\n')
        .map((line) => mark + line);
}
