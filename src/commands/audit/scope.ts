import { type ChangedFile, linesOf } from '../../core/change.ts';
import { quotePath } from '../../core/patch.ts';
import { delimit } from '../../core/template.ts';
import type { Tree } from '../../git/tree.ts';
import type { Scope } from '../../pipeline/review/scope.ts';
import instructions from './prompts/instructions.md';
import task from './prompts/task.md';

/** No commit and no other part is named in a part's text, so its session stays cached until its own files change. */
export function auditScope(tree: Tree, files: ChangedFile[]): Scope {
  return {
    head: tree,
    base: undefined,
    rules: tree,
    files,
    about: { branch: '', title: '', body: '' },
    instructions: { name: 'audit', template: instructions },
    primaryTask: { name: 'audit', template: task },
    present: (part) => delimit('files', (part?.files ?? files).map(renderFile).join('\n\n')),
  };
}

function renderFile(file: ChangedFile): string {
  return [`=== ${quotePath(file.path)}`, ...linesOf(file).map(({ headLine, text }) => `${headLine}|${text}`)].join(
    '\n',
  );
}
