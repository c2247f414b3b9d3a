import { renderPatch } from '../../core/patch.ts';
import { delimit, paragraphs } from '../../core/template.ts';
import { readChange } from '../../git/diff.ts';
import { Tree } from '../../git/tree.ts';
import type { ChangeFacts, OpenChange } from '../subject/subject.ts';
import instructions from './prompts/instructions.md';
import onePart from './prompts/one-part.md';
import primary from './prompts/primary.md';
import wholeChange from './prompts/whole-change.md';
import type { Scope } from './scope.ts';

const CONTEXT_LINES = 10;

export async function changeScope({ git, base }: OpenChange, facts: ChangeFacts): Promise<Scope> {
  const rules = new Tree(git, facts.rules);
  const description = delimit('description', paragraphs(facts.title, facts.body));
  return {
    head: new Tree(git, facts.head),
    base: base === rules.id ? rules : new Tree(git, base),
    rules,
    files: await readChange(git, base, facts.head, CONTEXT_LINES),
    about: facts,
    instructions: { name: 'review', template: instructions },
    primaryTask: { name: 'primary', template: primary },
    present: (part, split) =>
      part
        ? paragraphs(
            description,
            delimit('patch', part.files.map(renderPatch).join('\n\n')),
            split ? onePart.trim() : '',
          )
        : paragraphs(description, wholeChange.trim()),
  };
}
